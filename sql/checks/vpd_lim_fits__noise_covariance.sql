-- Warning: negative eigenvalues make up over 5% of the noise covariance of a LIM that forecasts, so the
-- anomalies are not well described as a linear system driven by white noise.
SELECT model, negative_noise_pct FROM vpd_lim_fits WHERE validation = 'whole_record' AND negative_noise_pct > 5
