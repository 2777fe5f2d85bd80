-- The share of simulated years in which at least so many regions have a very-large-fire month.
WITH events AS (
    SELECT * FROM vlf_simulated_years WHERE outcome = 'very_large'
),

sizes AS (
    SELECT region_set, scenario, max(simulated_year) AS years, unnest(range(1, count(DISTINCT region) + 1)) AS regions
    FROM vlf_simulated_years
    GROUP BY region_set, scenario
),

reached AS (
    SELECT region_set, scenario, 'in_year' AS measure, count(DISTINCT region) AS most
    FROM events
    GROUP BY region_set, scenario, simulated_year
    UNION ALL
    SELECT region_set, scenario, 'at_once', max(burning)
    FROM (
        SELECT region_set, scenario, simulated_year, count(*) AS burning
        FROM events
        GROUP BY region_set, scenario, simulated_year, calendar_month
    )
    GROUP BY region_set, scenario, simulated_year
)

SELECT
    'pet_bma' AS model,
    region_set,
    scenario,
    measure,
    regions,
    count(*) FILTER (most >= regions) / years AS p_at_least,
    count(*) FILTER (most >= regions) AS simulated_years
FROM sizes
CROSS JOIN (VALUES ('at_once'), ('in_year')) AS measures (measure)
LEFT JOIN reached USING (region_set, scenario, measure)
GROUP BY region_set, scenario, measure, regions, years
