-- How often each predictor is used at all, and in the first split. One that no tree uses scores zero.
WITH uses AS (
    SELECT
        region,
        component,
        tree,
        candidate,
        count(*) FILTER (predictor = candidate) > 0 AS is_used,
        count(*) FILTER (predictor = candidate AND node = 1) > 0 AS is_first
    FROM pet_nodes
    CROSS JOIN (SELECT unnest($predictors) AS candidate)
    GROUP BY region, component, tree, candidate
)

SELECT
    region,
    component,
    candidate AS predictor,
    avg(is_used::INTEGER) AS used_share,
    avg(is_first::INTEGER) AS first_split_share,
    sum(weight * is_used::INTEGER) / sum(weight) AS weighted_used_share,
    sum(weight * is_first::INTEGER) / sum(weight) AS weighted_first_split_share
FROM uses
LEFT JOIN bma_weights USING (region, component, tree)
GROUP BY region, component, candidate
