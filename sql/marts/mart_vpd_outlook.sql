-- The latest outlook, in absolute VPD, with its track record for the same region, season and lead.
WITH forecast AS (
    SELECT *, list_extract($seasons, month(valid_month)) AS season FROM vpd_forecast WHERE model = 'outlook'
)
SELECT
    forecast.region,
    forecast.lead_months,
    forecast.region_set,
    CAST(forecast.init_month + INTERVAL 1 MONTH AS DATE) AS observed_through,
    forecast.lead_months - 2 AS months_ahead,
    forecast.valid_month,
    forecast.season,
    CAST(forecast.valid_month - INTERVAL 1 MONTH AS DATE) AS first_month,
    CAST(forecast.valid_month + INTERVAL 1 MONTH AS DATE) AS last_month,
    forecast.overlaps_start,
    forecast.vpd_hpa,
    greatest(forecast.baseline_hpa + forecast.p10_hpa, 0) AS vpd_p10_hpa,
    greatest(forecast.baseline_hpa + forecast.p90_hpa, 0) AS vpd_p90_hpa,
    forecast.normal_hpa,
    forecast.vpd_hpa - forecast.normal_hpa AS departure_hpa,
    forecast.p_below,
    forecast.p_normal,
    forecast.p_above,
    forecast.leaning,
    departure_hpa - drivers.ocean_hpa - drivers.soil_hpa - drivers.recent_hpa AS trend_hpa,
    drivers.ocean_hpa,
    drivers.soil_hpa,
    drivers.recent_hpa,
    drivers.nino34_c,
    forecast.is_sfo,
    coalesce(skill.track_record, 'not scored') AS track_record,
    skill.skill_over_trend,
    skill.skill_over_trend_low,
    skill.skill_over_trend_high,
    skill.acc,
    skill.mse_skill,
    skill.trend_persistence_mse_skill,
    regions.lat,
    regions.lon
FROM forecast
JOIN vpd_seasonal_drivers AS drivers ON drivers.region = forecast.region AND drivers.lead_months = forecast.lead_months
JOIN vpd_regions AS regions ON regions.region = forecast.region
LEFT JOIN mart_vpd_skill AS skill
    ON skill.region = forecast.region AND skill.season = forecast.season AND skill.lead_months = forecast.lead_months
