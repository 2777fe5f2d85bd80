-- The latest VPD forecast as the archive keeps it: in absolute VPD, which outlives any baseline.
SELECT
    forecast.model,
    forecast.region,
    forecast.init_month,
    forecast.lead_months,
    forecast.region_set,
    forecast.valid_month,
    forecast.vpd_hpa,
    greatest(forecast.baseline_hpa + forecast.p10_hpa, 0) AS vpd_p10_hpa,
    greatest(forecast.baseline_hpa + forecast.p90_hpa, 0) AS vpd_p90_hpa,
    forecast.normal_hpa,
    forecast.p_below,
    forecast.p_normal,
    forecast.p_above,
    forecast.is_sfo,
    start.vpd_hpa AS start_vpd_hpa,
    start.observed_area_km2
FROM vpd_forecast AS forecast
JOIN observed_vpd AS start ON start.region = forecast.region AND start.month = forecast.init_month
