-- Warning: the outlook's 80% interval has held clearly less than 75% of the observations, so it is too narrow there.
SELECT validation, region, scale, lead_months, coverage
FROM vpd_outlook_skill
WHERE model = 'outlook' AND season = 'ALL' AND coverage_high < 0.75
