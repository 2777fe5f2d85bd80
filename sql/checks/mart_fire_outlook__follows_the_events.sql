-- Each month's exact chances and mean count must be those of the draws, to within their sampling error.
WITH drawn AS (
    SELECT
        region,
        valid_month,
        sum(fires) AS fires,
        sum(fires ^ 2) AS squares,
        count(*) AS large,
        count_if(largest_ha > cutoff_ha) AS very_large
    FROM (
        SELECT region, month AS valid_month, count(*) AS fires, max(area_ha) AS largest_ha
        FROM fire_outlook_events
        GROUP BY region, month, draw
    )
    JOIN vlf_outlook USING (region, valid_month)
    GROUP BY ALL
)

SELECT region, valid_month, fires_expected, fires / draws AS fires_drawn, p_large_fire, large / draws AS share_drawn
FROM mart_fire_outlook
LEFT JOIN drawn USING (region, valid_month)
WHERE region <> 'All regions' AND (
    abs(coalesce(large, 0) - draws * p_large_fire) > 6 * sqrt(draws * p_large_fire * (1 - p_large_fire)) + 6
    OR abs(coalesce(very_large, 0) - draws * p_very_large_fire) > 6 * sqrt(draws * p_very_large_fire) + 6
    OR abs(coalesce(fires, 0) - draws * fires_expected) > 8 * sqrt(greatest(squares, draws * fires_expected)) + 30
)
