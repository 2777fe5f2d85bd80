-- Breeden et al. (2025), figure 11: skill during SFOs by lead, unfiltered and for each subspace.
SELECT region, model, lead_months, acc_sfo, acc_other, gain_low > 0 AS is_better
FROM vpd_sfo_skill
WHERE top_pct = 15
ORDER BY ALL
