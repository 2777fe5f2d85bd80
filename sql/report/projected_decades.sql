-- The area that the model expects of a year, averaged over each whole decade of the climate models' weather.
SELECT region_set, region, scenario, avg(year) AS year, avg(area_ha) AS area_ha
FROM fire_projection_by_year
WHERE scenario <> 'present'
GROUP BY region_set, region, scenario, year // 10
HAVING count(*) = 10
ORDER BY ALL
