-- The area that large fires burned in each observed year, by region and for each set. A fire counts once in a set.
SELECT region_set, region, year(month) AS year, sum(area_ha) AS area_ha
FROM large_fires
GROUP BY ALL
UNION ALL
SELECT region_set, 'All regions', year(month), sum(area_ha)
FROM (SELECT DISTINCT region_set, fire_id, month, area_ha FROM large_fires)
GROUP BY ALL
ORDER BY ALL
