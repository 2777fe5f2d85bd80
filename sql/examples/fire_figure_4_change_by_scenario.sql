-- Fire paper, Figure 4: the change in very-large-fire months a decade, with the spread of single members.
SELECT region, scenario, model, change_mean, change_low, change_high, member_change_low, member_change_high
FROM vlf_projection
WHERE model IN ('pet_unweighted', 'pet_bma')
ORDER BY region, scenario, model
