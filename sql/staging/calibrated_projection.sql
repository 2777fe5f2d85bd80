-- The calibrated model's rows of vlf_projection.
SELECT
    *,
    'calibrated' AS model,
    historical_per_decade AS historical_months_per_decade,
    future_per_decade AS future_months_per_decade,
    observed_last_year AS trained_through
FROM fire_projection
WHERE quantity = 'very_large_fire_months' AND region <> 'All regions'
