-- As in the paper, a region needs a very-large-fire month to tune on; it also needs one to train on.
WITH counts AS (
    SELECT
        region,
        count(*) FILTER (period = 'tuning' AND had_very_large_fire) AS tuning_events,
        count(*) FILTER (period = 'training' AND had_very_large_fire) AS training_events,
        least(count(*) FILTER (period = 'tuning'), count(*) FILTER (period = 'training')) AS shorter_period,
        count(*) FILTER (period = 'training' AND seasonality IS NULL) AS months_without_weather
    FROM fire_occurrence
    LEFT JOIN fire_predictors USING (region, month)
    GROUP BY region
),

models AS (
    SELECT region, count(DISTINCT climate_model) AS models FROM climate_runs WHERE is_used GROUP BY region
),

judged AS (
    SELECT
        region,
        region_set,
        coalesce(models, 0) AS climate_models,
        CASE
            WHEN NOT is_included THEN reason
            WHEN unrecorded IS NOT NULL THEN unrecorded
            WHEN counts.region IS NULL THEN 'no large fire in the tuning or training years'
            WHEN shorter_period < $fewest_months
                THEN 'under ' || $fewest_months || ' months of the tuning or training years had been mapped'
            WHEN tuning_events = 0 THEN 'no very large fire in the tuning years'
            WHEN training_events = 0 THEN 'no very large fire in the training years'
            WHEN months_without_weather > 0
                THEN '`fire.weather` does not cover the training years and the 23 months before them'
        END AS obstacle
    FROM fire_regions
    JOIN (SELECT region, reason AS unrecorded FROM fire_record_coverage) USING (region)
    LEFT JOIN counts USING (region)
    LEFT JOIN models USING (region)
)

SELECT
    region,
    region_set,
    obstacle IS NULL AS is_modelled,
    obstacle IS NULL AND climate_models > 0 AS is_projected,
    coalesce(obstacle, CASE WHEN climate_models = 0 THEN 'no usable climate model covers the region' END) AS reason,
    climate_models,
    $predictors AS predictors
FROM judged
