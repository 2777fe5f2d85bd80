-- Breeden et al. (2025), figure 4: the pattern of the trend in each field (panels a to c), and its time series (d).
SELECT field AS panel, lat, lon, NULL AS month, regression AS value, unit
FROM vpd_trend_maps
UNION ALL
SELECT 'time series', NULL, NULL, month, trend_sd, 'standard deviations'
FROM vpd_trend
ORDER BY ALL
