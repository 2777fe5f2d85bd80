-- Fire paper, Figure 7: the distribution of simulated counts in each period, beside the observed count.
SELECT
    region,
    period,
    scenario,
    very_large_fire_months,
    simulations / sum(simulations) OVER (PARTITION BY region, period, scenario) AS share_of_simulations,
    observed,
    observed_percentile,
    is_covered
FROM vlf_assessment_counts
JOIN vlf_assessment USING (model, region, scenario, period)
WHERE model = 'pet_bma'
ORDER BY region, period, scenario, very_large_fire_months
