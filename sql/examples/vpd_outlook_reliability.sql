-- A reliability diagram of the outlook's tercile probabilities, over all regions and the leads 3 to 6.
SELECT
    validation,
    probability_from,
    sum(forecasts) AS forecasts,
    weighted_avg(mean_probability, forecasts) AS mean_probability,
    weighted_avg(observed_frequency, forecasts) AS observed_frequency
FROM vpd_outlook_reliability
WHERE model = 'outlook' AND lead_months BETWEEN 3 AND 6
GROUP BY validation, probability_from
ORDER BY validation, probability_from
