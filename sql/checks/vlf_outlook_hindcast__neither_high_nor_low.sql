-- Warning: past outlooks expected over a quarter more or fewer fires, or very-large-fire months, than came, and
-- chance does not explain it. Compare `expected_event_months` with `event_months` in `vlf_outlook_skill` before
-- you rely on the level of `mart_fire_outlook`, and check that `fire.fires` was collected alike in all years.
WITH years AS (
    SELECT
        region_set,
        unnest(['large fires', 'very-large-fire months']) AS quantity,
        unnest([sum(fires_expected), sum(p_very_large_fire)]) AS expected,
        unnest([sum(fires), count_if(had_very_large_fire)]) AS observed
    FROM vlf_outlook_hindcast
    WHERE lead_months = 1
    GROUP BY region_set, year(valid_month)
)

SELECT region_set, quantity, round(sum(expected)) AS expected_total, sum(observed) AS observed_total
FROM years
GROUP BY region_set, quantity
HAVING abs(sum(expected - observed)) > greatest(
    0.25 * sum(observed), 3 * sqrt(sum(expected)) + 3, 2.5 * stddev(expected - observed) * sqrt(count(*))
)
