-- The return levels, in acres too, with a point for the map.
SELECT
    levels.*,
    area_ha / 0.40468564224 AS area_acres,
    largest_fire_ha / 0.40468564224 AS largest_fire_acres,
    lat,
    lon
FROM return_levels AS levels
LEFT JOIN fire_regions USING (region_set, region)
