-- The future rates are the means of the years that also stand behind mart_fire_risk. Runs that lack a few of those
-- years count a little differently in the two.
SELECT region_set, region, scenario
FROM mart_fire_projection
JOIN fire_projection_by_year USING (region_set, region, scenario)
WHERE year BETWEEN future_first_year AND future_last_year
GROUP BY region_set, region, scenario, future_months_per_decade, future_fires_per_year, future_area_ha_per_year
HAVING abs(10 * avg(very_large_fire_months) / future_months_per_decade - 1) > 0.1
    OR abs(avg(fires) / future_fires_per_year - 1) > 0.1
    OR abs(avg(area_ha) / future_area_ha_per_year - 1) > 0.1
