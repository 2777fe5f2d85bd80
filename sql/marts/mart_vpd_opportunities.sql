-- Each past start: whether it was a forecast of opportunity, and how the detrended forecast turned out.
SELECT
    sfo.region,
    sfo.init_month,
    sfo.lead_months,
    sfo.lead_months - 2 AS months_ahead,
    sfo.region_set,
    sfo.valid_month,
    sfo.is_sfo,
    sfo.signal_to_noise,
    sfo.nino34_c,
    hindcast.anomaly_hpa AS detrended_anomaly_hpa,
    hindcast.observed_anomaly_hpa AS observed_detrended_anomaly_hpa
FROM vpd_sfo AS sfo
JOIN vpd_hindcast AS hindcast
    ON hindcast.region = sfo.region AND hindcast.init_month = sfo.init_month AND hindcast.lead_months = sfo.lead_months
WHERE hindcast.model = 'lim_detrended' AND hindcast.validation = $validation
