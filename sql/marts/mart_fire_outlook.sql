-- The latest fire outlook beside the usual odds, with its real-time track record for the same region and lead.
SELECT
    outlook.region,
    outlook.lead_months,
    outlook.region_set,
    outlook.init_month AS observed_through,
    outlook.valid_month,
    outlook.p_large_fire,
    outlook.climatology_p_large_fire,
    outlook.p_very_large_fire,
    outlook.climatology_p_very_large_fire,
    outlook.cutoff_ha,
    CASE
        WHEN outlook.is_very_large_fire_climatology THEN 'climatology'
        WHEN very_large.brier_skill_low IS NULL THEN 'not scored'
        WHEN very_large.brier_skill_low <= 0 THEN 'none shown'
        WHEN very_large.brier_skill < 0.2 THEN 'slight'
        ELSE 'useful'
    END AS track_record,
    large.brier_skill AS large_fire_brier_skill,
    very_large.brier_skill AS very_large_fire_brier_skill,
    regions.lat,
    regions.lon
FROM vlf_outlook AS outlook
JOIN fire_regions AS regions ON regions.region = outlook.region
LEFT JOIN vlf_outlook_skill AS large
    ON large.event = 'large_fire' AND large.region = outlook.region AND large.lead_months = outlook.lead_months
LEFT JOIN vlf_outlook_skill AS very_large
    ON very_large.event = 'very_large_fire' AND very_large.region = outlook.region
    AND very_large.lead_months = outlook.lead_months
