-- Warning: past outlooks expected over a quarter more or fewer very-large-fire months than came, beyond chance.
-- The fire record may have changed in a way that the weather does not explain.
WITH years AS (
    SELECT region_set, sum(p_very_large_fire) AS expected, count_if(had_very_large_fire) AS observed
    FROM vlf_outlook_hindcast
    WHERE lead_months = 1
    GROUP BY region_set, year(valid_month)
)

SELECT region_set, round(sum(expected)) AS expected_months, sum(observed) AS observed_months
FROM years
GROUP BY region_set
HAVING abs(sum(expected - observed)) > greatest(
    0.25 * sum(observed), 2.5 * sqrt(sum(expected)), 2.5 * stddev(expected - observed) * sqrt(count(*))
)
