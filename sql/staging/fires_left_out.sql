-- How many fires do not count, by reason.
SELECT 'fires' AS input, 'fires' AS item, reason, count(DISTINCT fire_id) AS count
FROM fire_screening
WHERE reason IS NOT NULL
GROUP BY reason
