-- The weights of each forest, and of the climate models, sum to one.
SELECT region, component, sum(weight) AS total
FROM bma_weights
GROUP BY region, component
HAVING abs(total - 1) > 1e-4
