-- A season's mean count must be that of the draws to within their sampling error, and its median area their median.
WITH monthly AS (
    SELECT region_set, coalesce(region, 'All regions') AS region, month, draw, count(*) AS fires, sum(area_ha) AS area_ha
    FROM fire_outlook_events
    GROUP BY region_set, month, draw, ROLLUP (fire_outlook_events.region)
),

drawn AS (
    SELECT region_set, region, season, sum(fires) AS fires, sum(area_ha) AS area_ha
    FROM mart_fire_season
    JOIN monthly USING (region_set, region)
    WHERE month BETWEEN first_month AND last_month
    GROUP BY region_set, region, season, draw
)

SELECT region_set, region, season, fires_expected, sum(fires) / draws AS fires_drawn, area_p50_ha
FROM mart_fire_season
LEFT JOIN drawn USING (region_set, region, season)
GROUP BY region_set, region, season, fires_expected, area_p50_ha, draws
HAVING abs(coalesce(sum(fires), 0) - draws * fires_expected)
        > 8 * sqrt(greatest(sum(fires ^ 2) - sum(fires) ^ 2 / draws, draws * fires_expected)) + 30
    OR count(*) FILTER (area_ha > area_p50_ha * 1.000001) > draws / 2
    OR (area_p50_ha > 0 AND count(*) FILTER (area_ha >= area_p50_ha * 0.999999) < draws / 2)
