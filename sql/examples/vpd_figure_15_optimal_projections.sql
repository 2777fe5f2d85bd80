-- Breeden et al. (2025), figure 15: how strongly SFO starts and the others project on each optimal initial
-- condition: a density in bins of 0.05, with the median and the 95th percentile and their bounds.
WITH bins AS (
    SELECT
        region, lead_months, pattern, is_sfo,
        round((floor(abs(projection) / 0.05) + 0.5) * 0.05, 3) AS size,
        count(*) AS starts
    FROM vpd_sfo
    JOIN vpd_optimal_projections USING (init_month)
    GROUP BY ALL
)
SELECT
    region, lead_months, pattern, is_sfo, size,
    starts / sum(starts) OVER (PARTITION BY region, lead_months, pattern, is_sfo) / 0.05 AS density,
    median, median_low, median_high, p95, p95_low, p95_high
FROM bins
JOIN vpd_sfo_projections USING (region, lead_months, pattern, is_sfo)
ORDER BY ALL
