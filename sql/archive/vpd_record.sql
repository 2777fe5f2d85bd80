-- What tells one VPD record from another: each region's mean, month by month.
SELECT
    cells.region_set,
    cells.region,
    grid.month,
    'vpd_hpa' AS quantity,
    sum(grid.vpd_hpa * cells.area_km2) / sum(cells.area_km2) AS amount
FROM vpd_grid AS grid
JOIN vpd_region_cells AS cells USING (lat, lon)
GROUP BY ALL
ORDER BY ALL
