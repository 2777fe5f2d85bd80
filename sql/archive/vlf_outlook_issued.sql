-- The latest fire outlook as the archive keeps it.
SELECT
    outlook.region,
    outlook.init_month,
    outlook.lead_months,
    outlook.region_set,
    outlook.valid_month,
    outlook.p_large_fire,
    outlook.p_very_large_fire,
    outlook.climatology_p_large_fire,
    outlook.climatology_p_very_large_fire,
    outlook.fires_expected,
    outlook.area_expected_ha,
    outlook.cutoff_ha,
    regions.area_km2
FROM vlf_outlook AS outlook
JOIN fire_regions AS regions ON regions.region = outlook.region
