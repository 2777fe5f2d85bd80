-- No mode turns half a cycle within the fitting lag. With such a mode, L would not be real.
SELECT model, validation, first_init_month, nyquist_ratio FROM vpd_lim_fits WHERE nyquist_ratio >= 1
