-- The simulated years must average what the model expects of the same years' weather, which the projection also uses.
-- The margin is 5%, and six standard errors for yearly totals whose deviation is up to twice their mean. Rare fires
-- add Poisson noise, and the mean area of a few heavy-tailed fires is too unsteady to judge.
WITH compared AS (
    SELECT
        region_set,
        region,
        scenario,
        first_year,
        mean_fires,
        mean_area_ha,
        avg(expected.fires) AS expected_fires,
        avg(expected.area_ha) AS expected_area_ha,
        0.05 + 6 * sqrt((4 + 1 / expected_fires) / simulated_years) AS margin,
        expected_fires * simulated_years AS simulated_fires
    FROM mart_fire_risk
    JOIN fire_projection_by_year AS expected USING (region_set, region, scenario)
    WHERE return_years = 2 AND year BETWEEN first_year AND last_year
    GROUP BY region_set, region, scenario, first_year, mean_fires, mean_area_ha, simulated_years
)

SELECT *
FROM compared
WHERE (simulated_fires > 100 AND abs(mean_fires / expected_fires - 1) > margin)
    OR (simulated_fires > 10000 AND abs(mean_area_ha / expected_area_ha - 1) > 2 * margin)
