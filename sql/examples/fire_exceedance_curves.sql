-- How often at least so many regions have a very-large-fire month, at once or within a year: future against past.
SELECT
    region_set,
    measure,
    regions,
    future.scenario,
    past.p_at_least AS historical_yearly_chance,
    future.p_at_least AS future_yearly_chance,
    1 / nullif(future.p_at_least, 0) AS future_return_period_years
FROM vlf_exceedance AS future
JOIN vlf_exceedance AS past USING (region_set, measure, regions)
WHERE past.scenario = 'historical' AND future.scenario <> 'historical'
ORDER BY region_set, measure, future.scenario, regions
