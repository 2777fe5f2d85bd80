-- A reliability diagram of each fire model by rolling origin, with the regions of a set pooled.
SELECT
    region_set,
    event,
    model,
    months,
    mean_probability,
    observed_frequency,
    observed_frequency_low,
    observed_frequency_high
FROM vlf_reliability
WHERE validation = 'rolling_origin' AND region IS NULL
ORDER BY region_set, event, model, bin_low
