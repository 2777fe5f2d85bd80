-- Each fire in each set of regions, with the first reason not to count it; null for a fire that counts.
SELECT
    fire_id,
    region_set,
    region,
    date_trunc('month', ignition_date)::DATE AS month,
    area_ha,
    CASE
        WHEN NOT list_contains($fire_types, fire_type) THEN 'of type ' || fire_type
        WHEN area_ha <= $large_fire_ha THEN 'not larger than `large_fire_ha`'
        WHEN month > last_month THEN 'after the last fully mapped year'
        WHEN month < first_month THEN 'before the first fully recorded year'
        WHEN region IN (SELECT region FROM fire_record_coverage WHERE NOT is_recorded)
            THEN 'in a region that the record covers only in part'
        ELSE fire_record_regions.reason
    END AS reason
FROM fire_records
JOIN fire_record_regions USING (fire_id)
JOIN fire_periods ON period = 'record'
