-- Breeden et al. (2025), figure 2: the LIM's skill in JJA at six months, mapped (panel a); and by season and lead
-- for the LIM (b) and for persistence (c). Stipple where `is_significant`.
SELECT 'a' AS panel, model, NULL AS region, season, lead_months, lat, lon, acc, is_significant
FROM vpd_skill_grid
WHERE model = 'lim' AND season = 'JJA' AND lead_months = 6
UNION ALL
SELECT if(model = 'lim', 'b', 'c'), model, region, season, lead_months, NULL, NULL, acc, acc_low > 0
FROM vpd_skill
WHERE model IN ('lim', 'persistence') AND validation = 'cross_validated' AND season <> 'ALL'
ORDER BY ALL
