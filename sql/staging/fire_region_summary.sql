-- The paper's Table 1.
SELECT
    region,
    period,
    region_set,
    cutoff_ha,
    sum(fires)::INTEGER AS fires,
    count(*) AS months,
    count(*) FILTER (had_large_fire) AS large_fire_months,
    count(*) FILTER (had_very_large_fire) AS very_large_fire_months
FROM fire_occurrence
WHERE period IS NOT NULL
GROUP BY region, period, region_set, cutoff_ha
