-- Each region's cutoff, and what burned in every fully mapped month.
-- The cutoff sees the tuning and training years alone.
WITH months AS (
    SELECT month::DATE AS month, part.period
    FROM (
        SELECT unnest(generate_series(first_month, last_month, INTERVAL 1 MONTH)) AS month
        FROM fire_periods
        WHERE period = 'record'
    )
    LEFT JOIN fire_periods AS part ON part.period <> 'record' AND month BETWEEN first_month AND last_month
),

cutoffs AS (
    SELECT region, region_set, coalesce($cutoff_ha, quantile_cont(area_ha, $cutoff_percentile / 100)) AS cutoff_ha
    FROM large_fires
    JOIN months USING (month)
    WHERE period IN ('tuning', 'training')
    GROUP BY region, region_set
)

SELECT
    region,
    month,
    cutoffs.region_set,
    period,
    cutoff_ha,
    count(area_ha) AS fires,
    count(area_ha) > 0 AS had_large_fire,
    coalesce(max(area_ha) > cutoff_ha, false) AS had_very_large_fire
FROM cutoffs
CROSS JOIN months
LEFT JOIN large_fires USING (region, month)
GROUP BY region, month, cutoffs.region_set, period, cutoff_ha
ORDER BY region, month
