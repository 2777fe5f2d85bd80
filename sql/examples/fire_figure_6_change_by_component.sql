-- Fire paper, Figure 6: the change in the odds of a large fire, and of a very large one given a large one.
SELECT
    region,
    scenario,
    component,
    probability_change,
    probability_change_low,
    probability_change_high,
    change_months_per_decade
FROM vlf_projection_by_component
WHERE model = 'pet_bma'
ORDER BY region, scenario, component
