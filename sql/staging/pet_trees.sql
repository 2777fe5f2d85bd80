-- The size of each tree.
SELECT
    region,
    component,
    tree,
    count(*) AS nodes,
    count(*) FILTER (is_leaf) AS leaves,
    max(depth) AS depth,
    count(DISTINCT predictor) AS predictors_used,
    any_value(predictor) FILTER (node = 1) AS first_split
FROM pet_nodes
GROUP BY region, component, tree
