-- The largest changes, with the wide interval first.
SELECT
    region,
    scenario,
    round(historical_months_per_decade, 1) AS past,
    future_decade_low || ' to ' || future_decade_high AS future_95pct,
    round(future_months_per_decade, 1) AS future_mean,
    climate_models
FROM mart_fire_projection
ORDER BY abs(change_mean) DESC, region, scenario
LIMIT 8
