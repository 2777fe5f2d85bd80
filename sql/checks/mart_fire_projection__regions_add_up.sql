-- A set's total is the sum of its regions.
SELECT region_set, scenario, measure
FROM (
    UNPIVOT mart_fire_projection
    ON COLUMNS('_per_(decade|year)$'), change_mean INTO NAME measure VALUE amount
)
GROUP BY region_set, scenario, measure
HAVING abs(sum(amount) FILTER (region <> 'All regions') - sum(amount) FILTER (region = 'All regions'))
    > 1e-4 * sum(abs(amount))
