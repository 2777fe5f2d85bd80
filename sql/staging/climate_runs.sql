-- A scenario run is used where it covers nine tenths of both climates; a historical run, where it leads into one.
WITH scenarios AS (
    SELECT
        region,
        climate_model,
        scenario,
        CASE
            WHEN region NOT IN (SELECT region FROM weather_monthly) THEN 'the region has no observed weather'
            WHEN count(*) FILTER (year(month) BETWEEN $historical_first AND $historical_last)
                < 0.9 * 12 * ($historical_last - $historical_first + 1)
                THEN 'the model''s historical run is absent or covers under 90% of `historical_years`'
            WHEN count(*) FILTER (year(month) BETWEEN $future_first AND $future_last)
                < 0.9 * 12 * ($future_last - $future_first + 1)
                THEN 'the run covers under 90% of `future_years`'
        END AS reason
    FROM climate_timelines
    GROUP BY region, climate_model, scenario
),

histories AS (
    SELECT
        region,
        climate_model,
        'historical' AS scenario,
        CASE WHEN NOT bool_or(scenarios.scenario IS NOT NULL AND reason IS NULL)
            THEN 'the model has no usable scenario run'
        END AS reason
    FROM (SELECT DISTINCT region, climate_model FROM climate_monthly WHERE scenario = 'historical')
    LEFT JOIN scenarios USING (region, climate_model)
    GROUP BY region, climate_model
)

SELECT *, reason IS NULL AS is_used
FROM (SELECT * FROM scenarios UNION ALL SELECT * FROM histories)
ORDER BY scenario = 'historical', region, climate_model, scenario
