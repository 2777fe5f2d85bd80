-- Archived forecasts whose season has been observed. One made for another outline or from another data set is not
-- scored: its record must be the same, its observed area agree within 1%, and its starting season within 10%.
SELECT
    issued.model,
    issued.region,
    issued.init_month,
    issued.lead_months,
    issued.issue,
    issued.is_hindsight,
    issued.region_set,
    issued.valid_month,
    issued.vpd_hpa,
    observed.vpd_hpa AS observed_vpd_hpa,
    issued.vpd_hpa - observed.vpd_hpa AS error_hpa,
    issued.normal_hpa - observed.vpd_hpa AS normal_error_hpa,
    observed.vpd_hpa BETWEEN issued.vpd_p10_hpa AND issued.vpd_p90_hpa AS is_within_deciles
FROM vpd_forecast_archive AS issued
SEMI JOIN same_record USING (record_sha256, region)
JOIN observed_vpd AS observed ON observed.region = issued.region AND observed.month = issued.valid_month
JOIN observed_vpd AS start ON start.region = issued.region AND start.month = issued.init_month
WHERE abs(start.observed_area_km2 - issued.observed_area_km2) <= 0.01 * issued.observed_area_km2
    AND abs(start.vpd_hpa - issued.start_vpd_hpa) <= 0.1 * issued.start_vpd_hpa
