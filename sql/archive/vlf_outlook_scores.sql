-- Archived outlooks whose month is fully mapped, judged by the cutoff that they were issued with.
-- One made for another outline or from another fire record is not scored.
WITH largest AS (SELECT region, month, max(area_ha) AS area_ha FROM large_fires GROUP BY region, month)
SELECT
    issued.region,
    issued.init_month,
    issued.lead_months,
    issued.issue,
    issued.is_hindsight,
    issued.region_set,
    issued.valid_month,
    issued.p_large_fire,
    issued.p_very_large_fire,
    issued.climatology_p_large_fire,
    issued.climatology_p_very_large_fire,
    largest.area_ha IS NOT NULL AS had_large_fire,
    coalesce(largest.area_ha > issued.cutoff_ha, false) AS had_very_large_fire
FROM vlf_outlook_archive AS issued
SEMI JOIN same_record USING (record_sha256, region)
JOIN fire_periods AS mapped ON mapped.period = 'record' AND issued.valid_month <= mapped.last_month
JOIN fire_regions AS regions ON regions.region = issued.region
LEFT JOIN largest ON largest.region = issued.region AND largest.month = issued.valid_month
WHERE abs(regions.area_km2 - issued.area_km2) <= 0.01 * issued.area_km2
