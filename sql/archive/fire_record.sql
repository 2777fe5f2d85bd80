-- What tells one fire record from another: each region's large fires and their area, in every mapped month.
WITH mapped AS (
    SELECT unnest(generate_series(first_month, last_month, INTERVAL 1 MONTH))::DATE AS month
    FROM fire_periods
    WHERE period = 'record'
),
monthly AS (
    SELECT
        regions.region_set,
        regions.region,
        mapped.month,
        count(fires.area_ha)::DOUBLE AS fires,
        coalesce(sum(fires.area_ha), 0) AS area_ha
    FROM fire_regions AS regions
    CROSS JOIN mapped
    LEFT JOIN large_fires AS fires ON fires.region = regions.region AND fires.month = mapped.month
    WHERE regions.is_included
    GROUP BY ALL
)
FROM monthly UNPIVOT (amount FOR quantity IN (fires, area_ha))
ORDER BY ALL
