-- The odds that the next two unobserved seasons are both in their driest third. They tend to exceed the product of
-- the two seasons' own odds, because dryness persists.
SELECT
    region,
    first.valid_month AS first_season,
    second.valid_month AS second_season,
    avg((first.tercile = 'above' AND second.tercile = 'above')::INTEGER) AS p_both_dry,
    avg((first.tercile = 'above')::INTEGER) * avg((second.tercile = 'above')::INTEGER) AS p_if_independent
FROM vpd_outlook_ensemble AS first
JOIN vpd_outlook_ensemble AS second USING (region, member)
WHERE first.lead_months = 3 AND second.lead_months = 6
GROUP BY ALL
ORDER BY p_both_dry DESC, region
