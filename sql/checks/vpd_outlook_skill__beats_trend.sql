-- Warning: over all seasons and the leads with no observed month, the outlook has clearly lost to the pooled trend.
SELECT validation, region, avg(skill_over_trend) AS mean_skill_over_trend
FROM vpd_outlook_skill
WHERE model = 'outlook' AND season = 'ALL' AND scale = 'regional_mean' AND NOT overlaps_start
GROUP BY validation, region
HAVING avg(skill_over_trend_high) < 0
ORDER BY mean_skill_over_trend
