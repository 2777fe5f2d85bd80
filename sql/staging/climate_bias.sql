-- The shift and factors that match each run's monthly climatology to the observed one, over the same years.
-- A factor is 1 where the model's mean is zero, since no factor can mend that.
SELECT
    region,
    climate_model,
    scenario,
    month(month) AS calendar_month,
    count(*) AS years,
    avg(seen.tas_c) - avg(run.tas_c) AS tas_shift_c,
    if(avg(run.pr_mm) = 0, 1, avg(seen.pr_mm) / avg(run.pr_mm)) AS pr_factor,
    if(avg(run.huss_g_per_kg) = 0, 1, avg(seen.huss_g_per_kg) / avg(run.huss_g_per_kg)) AS huss_factor,
    if(avg(run.wind_m_per_s) = 0, 1, avg(seen.wind_m_per_s) / avg(run.wind_m_per_s)) AS wind_factor,
    if(avg(run.wind_max_m_per_s) = 0, 1, avg(seen.wind_max_m_per_s) / avg(run.wind_max_m_per_s)) AS wind_max_factor
FROM climate_timelines AS run
JOIN weather_monthly AS seen USING (region, month)
WHERE year(month) BETWEEN $historical_first AND $historical_last
GROUP BY region, climate_model, scenario, calendar_month
