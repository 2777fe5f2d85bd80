-- Warning: a LIM of the whole record keeps under half of the variance of VPD, or under a third of that of SST,
-- because the record is short or no larger state was valid.
SELECT model, vpd_variance_pct, sst_variance_pct
FROM vpd_lim_fits
WHERE validation = 'whole_record' AND (vpd_variance_pct < 50 OR sst_variance_pct < 100 / 3)
