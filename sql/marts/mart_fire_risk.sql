-- The return levels, in acres too, with a point for the map. The model draws fires one by one, so in the hottest
-- climates their sum is held to the region's own area, or to the landscape that a fire from a small region can reach.
WITH capped AS (
    SELECT
        levels.* EXCLUDE (area_ha, area_low_ha, area_high_ha),
        greatest(coalesce(100 * area_km2, 'inf'), $smallest_landscape_ha, largest_fire_ha) AS most_ha,
        least(levels.area_ha, most_ha) AS area_ha,
        if(scenario = 'present', NULL, least(levels.area_low_ha, most_ha)) AS area_low_ha,
        if(scenario = 'present', NULL, least(levels.area_high_ha, most_ha)) AS area_high_ha,
        lat,
        lon
    FROM return_levels AS levels
    LEFT JOIN fire_regions USING (region_set, region)
)

SELECT *, area_ha / 0.40468564224 AS area_acres, largest_fire_ha / 0.40468564224 AS largest_fire_acres
FROM capped
