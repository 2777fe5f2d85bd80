-- Breeden et al. (2025), figure 6: skill of the detrended LIM by season and lead, a panel for each region. The
-- validation `paper` is the paper's own.
SELECT region, season, lead_months, acc, acc_low > 0 AS is_significant
FROM vpd_skill
WHERE model = 'lim_detrended' AND validation = 'cross_validated' AND season <> 'ALL'
ORDER BY ALL
