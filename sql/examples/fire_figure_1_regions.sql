-- Fire paper, Figure 1: the map of regions, with those that are modelled.
SELECT region, regions.region_set, is_modelled, status.reason, lat, lon, geometry_wkt
FROM fire_regions AS regions
JOIN fire_region_status AS status USING (region)
ORDER BY region
