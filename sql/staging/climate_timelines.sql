-- Each scenario run, led in by its model's historical run, so that rolling windows cross the join.
WITH starts AS (
    SELECT region, climate_model, scenario, min(month) AS first_month
    FROM climate_monthly
    WHERE scenario <> 'historical'
    GROUP BY region, climate_model, scenario
)

SELECT * FROM climate_monthly WHERE scenario <> 'historical'
UNION ALL BY NAME
SELECT past.* REPLACE (starts.scenario AS scenario)
FROM climate_monthly AS past
JOIN starts USING (region, climate_model)
WHERE past.scenario = 'historical' AND past.month < starts.first_month
