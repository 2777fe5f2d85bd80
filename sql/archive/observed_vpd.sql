-- Observed three-month mean VPD of each region, labelled by centre month.
WITH monthly AS (
    SELECT cells.region, grid.month, sum(grid.vpd_hpa * cells.area_km2) / sum(cells.area_km2) AS vpd_hpa,
        sum(cells.area_km2) AS observed_area_km2
    FROM vpd_grid AS grid
    JOIN vpd_region_cells AS cells USING (lat, lon)
    GROUP BY ALL
)
SELECT region, month, avg(vpd_hpa) OVER season AS vpd_hpa, observed_area_km2
FROM monthly
WINDOW season AS (PARTITION BY region ORDER BY month ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING)
QUALIFY count(*) OVER season = 3
