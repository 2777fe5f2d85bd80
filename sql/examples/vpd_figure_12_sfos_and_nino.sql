-- Breeden et al. (2025), figure 12: the Niño 3.4 index at each start, with the three-month SFOs marked.
SELECT region, init_month, nino34_c, is_sfo
FROM vpd_sfo
WHERE lead_months = 3
ORDER BY ALL
