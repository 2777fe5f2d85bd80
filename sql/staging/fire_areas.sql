-- The regions that have weather, and that the fire record covers.
SELECT
    region,
    regions.region_set,
    area_km2,
    lat,
    lon,
    max(overlap_pct) OVER (PARTITION BY regions.region_set) > 5 AS set_overlaps,
    (SELECT make_date(year(last_month), 12, 1) FROM fire_periods WHERE period = 'record') AS mapped_through
FROM fire_regions AS regions
JOIN fire_record_coverage USING (region)
WHERE is_included AND is_recorded
