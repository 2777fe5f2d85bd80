-- Breeden et al. (2025), figure 14: the second optimal pattern (OP2) in SST and VPD, at the start and after its
-- period of greatest growth.
SELECT maps.field, maps.kind, growth.growth_months, growth.amplification, maps.lat, maps.lon, maps.value
FROM vpd_patterns AS maps
JOIN vpd_optimal_growth AS growth ON growth.pattern = maps.number AND growth.is_peak
WHERE maps.kind IN ('optimal_initial', 'optimal_evolved') AND maps.number = 2
ORDER BY ALL
