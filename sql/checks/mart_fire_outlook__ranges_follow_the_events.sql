-- At most 90%, 50% and 10% of the draws may burn more than the three percentiles of a month's area.
WITH drawn AS (
    SELECT region_set, coalesce(region, 'All regions') AS region, month AS valid_month, sum(area_ha) AS area_ha
    FROM fire_outlook_events
    GROUP BY region_set, month, draw, ROLLUP (fire_outlook_events.region)
),

ranks AS (
    SELECT
        region_set,
        region,
        valid_month,
        level,
        count_if(area_ha > [area_p10_ha, area_p50_ha, area_p90_ha][nth] * 1.000001) / any_value(draws) AS above,
        count_if(area_ha >= [area_p10_ha, area_p50_ha, area_p90_ha][nth] * 0.999999) / any_value(draws) AS from_there,
        any_value([area_p10_ha, area_p50_ha, area_p90_ha][nth]) AS percentile_ha
    FROM mart_fire_outlook
    LEFT JOIN drawn USING (region_set, region, valid_month)
    CROSS JOIN (VALUES (1, 0.9), (2, 0.5), (3, 0.1)) AS levels(nth, level)
    GROUP BY ALL
)

FROM ranks
WHERE above > level + 1e-9 OR (percentile_ha > 0 AND coalesce(from_there, 0) < level)
