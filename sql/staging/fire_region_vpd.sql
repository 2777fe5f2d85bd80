-- Observed VPD in each fire region that the VPD grid covers well enough.
SELECT region, month, weighted_avg(vpd_hpa, area_km2) AS vpd_hpa
FROM vpd_grid
JOIN fire_region_cells USING (lat, lon)
GROUP BY region, month
