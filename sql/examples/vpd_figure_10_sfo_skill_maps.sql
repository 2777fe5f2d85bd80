-- Breeden et al. (2025), figure 10: skill at three months during each region's SFOs and its other starts, and each
-- subspace's skill during the SFOs. Stipple where `is_different`.
SELECT
    region,
    lat,
    lon,
    any_value(acc_sfo) FILTER (model = 'lim_detrended') AS acc_sfo,
    any_value(acc_other) FILTER (model = 'lim_detrended') AS acc_other,
    bool_or(gain_low > 0 OR gain_high < 0) AS is_different,
    any_value(acc_sfo) FILTER (model = 'lim_sst_coupled') AS acc_sfo_sst_coupled,
    any_value(acc_sfo) FILTER (model = 'lim_vpd_only') AS acc_sfo_vpd_only
FROM vpd_sfo_skill_grid
WHERE lead_months = 3
GROUP BY ALL
ORDER BY ALL
