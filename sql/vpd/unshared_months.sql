-- Months of each VPD input that lie outside $first to $last, the period that all of them cover.
WITH months AS (
    SELECT DISTINCT 'sst' AS input, month FROM sst_grid
    UNION ALL
    SELECT DISTINCT 'soil_moisture', month FROM soil_moisture_grid
    UNION ALL
    SELECT DISTINCT 'atmosphere', month FROM vpd_grid
)
SELECT
    input,
    'months' AS item,
    if(month < $first, 'before another input starts', 'after another input ends') AS reason,
    count(*) AS count
FROM months
WHERE month NOT BETWEEN $first AND $last
GROUP BY ALL
