-- Fire paper, Figure 2: the two weighted averages and their product, month by month.
WITH averages AS (
    SELECT
        region,
        scenario,
        month,
        sum(weight * p_large_fire) / sum(weight) AS p_large_fire,
        sum(weight * p_very_large_fire / p_large_fire) / sum(weight) AS p_very_large_given_large
    FROM vlf_probabilities
    JOIN vlf_projection_by_climate_model USING (region, scenario, climate_model)
    WHERE model = 'pet_bma'
    GROUP BY region, scenario, month
)

SELECT *, p_large_fire * p_very_large_given_large AS p_very_large_fire
FROM averages
ORDER BY region, scenario, month
