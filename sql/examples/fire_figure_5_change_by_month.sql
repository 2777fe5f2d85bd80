-- Fire paper, Figure 5: the change in each calendar month, in very-large-fire months a decade.
SELECT region, scenario, calendar_month, historical_months_per_decade, change_mean, change_low, change_high
FROM vlf_projection_by_month
WHERE model = 'pet_bma'
ORDER BY region, scenario, calendar_month
