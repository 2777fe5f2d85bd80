-- Fire paper, Table 1: each region's cutoff, fires and fire months in the tuning and training years.
SELECT
    region,
    round(cutoff_ha) AS cutoff_ha,
    sum(fires) FILTER (period = 'tuning') AS fires_tuning,
    sum(fires) FILTER (period = 'training') AS fires_training,
    sum(large_fire_months) FILTER (period = 'tuning') AS large_fire_months_tuning,
    sum(large_fire_months) FILTER (period = 'training') AS large_fire_months_training,
    sum(very_large_fire_months) FILTER (period = 'tuning') AS very_large_fire_months_tuning,
    sum(very_large_fire_months) FILTER (period = 'training') AS very_large_fire_months_training
FROM fire_region_summary
GROUP BY ALL
ORDER BY region
