-- Breeden et al. (2025), figure 5: skill of forecasts from the trend mode alone by season and lead, a panel for each
-- region. The validation `paper` is the paper's own.
SELECT region, season, lead_months, acc, acc_low > 0 AS is_significant
FROM vpd_skill
WHERE model = 'lim_trend_only' AND validation = 'cross_validated' AND season <> 'ALL'
ORDER BY ALL
