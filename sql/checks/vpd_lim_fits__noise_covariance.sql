-- Warning: the slow anomalies do not behave as a linear system driven by white noise (over 5% of their noise
-- covariance is negative), so the paper's LIM may misjudge its errors. `outlook` is not affected. Look for a jump
-- between input files, or keep fewer EOFs by lowering `vpd.vpd_variance_share` and `vpd.sst_variance_share`.
SELECT model, resolved_negative_noise_pct
FROM vpd_lim_fits
WHERE validation = 'whole_record' AND resolved_negative_noise_pct > 5
