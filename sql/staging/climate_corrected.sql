-- Bias-corrected climate runs. One correction serves every year, so each run keeps its own change.
SELECT
    region,
    climate_model,
    scenario,
    month,
    tas_c + tas_shift_c AS tas_c,
    pr_mm * pr_factor AS pr_mm,
    huss_g_per_kg * huss_factor AS huss_g_per_kg,
    wind_m_per_s * wind_factor AS wind_m_per_s,
    wind_max_m_per_s * wind_max_factor AS wind_max_m_per_s
FROM (SELECT *, month(month) AS calendar_month FROM climate_timelines)
JOIN climate_bias USING (region, climate_model, scenario, calendar_month)
