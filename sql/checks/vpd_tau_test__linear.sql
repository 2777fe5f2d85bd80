-- Warning: the tau test fails. At a lag of three months or more, a LIM misses a field's observed
-- autocorrelation by over 0.2.
SELECT model, field, lag_months, observed_autocorrelation, predicted_autocorrelation
FROM vpd_tau_test
WHERE lag_months >= 3 AND abs(observed_autocorrelation - predicted_autocorrelation) > 0.2
