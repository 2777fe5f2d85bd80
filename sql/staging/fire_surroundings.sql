-- Large fires near each region of a small set, but in none of its regions. A set under 200,000 km² is small.
WITH regions AS (
    SELECT region, region_set, lat, lon
    FROM fire_areas
    QUALIFY sum(area_km2) OVER (PARTITION BY region_set) < 200000
)

SELECT region, fire_id, date_trunc('month', ignition_date)::DATE AS month, area_ha
FROM regions
JOIN fire_records AS fires
    ON fires.lat BETWEEN regions.lat - $radius_km / 111.2 AND regions.lat + $radius_km / 111.2
JOIN fire_periods ON period = 'record' AND date_trunc('month', ignition_date) BETWEEN first_month AND last_month
ANTI JOIN large_fires USING (fire_id, region_set)
WHERE list_contains($fire_types, fire_type)
    AND area_ha > $large_fire_ha
    AND (fires.lat - regions.lat) ^ 2 + ((fires.lon - regions.lon) * cos(radians(regions.lat))) ^ 2
        < ($radius_km / 111.2) ^ 2
