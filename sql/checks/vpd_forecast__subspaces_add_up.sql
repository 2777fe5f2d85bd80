-- The SST-coupled and the VPD-only forecast add up to the detrended one.
SELECT region, lead_months, sum(if(model = 'lim_detrended', -anomaly_hpa, anomaly_hpa)) AS excess_hpa
FROM vpd_forecast
WHERE model IN ('lim_detrended', 'lim_sst_coupled', 'lim_vpd_only')
GROUP BY ALL
HAVING abs(excess_hpa) > 1e-4
