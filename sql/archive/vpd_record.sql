-- What tells one VPD record from another: each region's last three years, month by month.
SELECT
    cells.region_set,
    cells.region,
    grid.month,
    'vpd_hpa' AS quantity,
    sum(grid.vpd_hpa * cells.area_km2) / sum(cells.area_km2) AS amount
FROM vpd_grid AS grid
JOIN vpd_region_cells AS cells USING (lat, lon)
WHERE grid.month > (SELECT max(month) - INTERVAL 3 YEARS FROM vpd_grid)
GROUP BY ALL
ORDER BY ALL
