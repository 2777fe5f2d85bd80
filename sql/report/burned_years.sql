-- The area that large fires burned in every year of the record, by region and for each set. A fire counts once in a set.
WITH burned AS (
    SELECT region_set, region, year(month) AS year, sum(area_ha) AS area_ha
    FROM large_fires
    GROUP BY ALL
    UNION ALL
    SELECT region_set, 'All regions', year(month), sum(area_ha)
    FROM (SELECT DISTINCT region_set, fire_id, month, area_ha FROM large_fires)
    GROUP BY ALL
)

SELECT region_set, region, year, coalesce(area_ha, 0) AS area_ha
FROM (SELECT DISTINCT region_set, region FROM burned)
CROSS JOIN (SELECT unnest(generate_series(year(first_month), year(last_month))) AS year FROM fire_record_span)
LEFT JOIN burned USING (region_set, region, year)
ORDER BY ALL
