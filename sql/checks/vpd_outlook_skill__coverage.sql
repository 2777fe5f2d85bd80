-- Warning: in some season the outlook's 80% interval has been too narrow. Over the leads with no observed month, it
-- held clearly under 75% of one region's outcomes, or under 73% of all regions' together.
SELECT validation, season, scale, coalesce(region, 'All regions') AS regions, avg(coverage) AS mean_coverage
FROM vpd_outlook_skill
WHERE model = 'outlook' AND NOT overlaps_start
GROUP BY validation, season, scale, ROLLUP (region)
HAVING avg(coverage_high) < 0.75 OR (region IS NULL AND mean_coverage < 0.73)
ORDER BY mean_coverage
