-- The latest fire outlook month by month, with its real-time track record for the same region and lead.
WITH records AS (
    SELECT
        event,
        region_set,
        coalesce(region, 'All regions') AS region,
        lead_months,
        brier_skill,
        CASE
            WHEN brier_skill_low IS NULL THEN 'not scored'
            WHEN least(event_months, months - event_months) < 10 THEN 'too few events'
            WHEN brier_skill_low <= 0 THEN 'none shown'
            WHEN brier_skill < 0.1 THEN 'slight'
            ELSE 'useful'
        END AS track_record
    FROM vlf_outlook_skill
)

SELECT
    spans.* EXCLUDE (season, first_month, last_month),
    spans.months_ahead AS lead_months,
    spans.first_month AS valid_month,
    outlook.climatology_p_large_fire,
    outlook.climatology_p_very_large_fire,
    outlook.cutoff_ha,
    outlook.cutoff_ha / 0.40468564224 AS cutoff_acres,
    coalesce(very_large.track_record, 'not scored') AS track_record,
    coalesce(large.track_record, 'not scored') AS large_fire_track_record,
    large.brier_skill AS large_fire_brier_skill,
    very_large.brier_skill AS very_large_fire_brier_skill,
    regions.lat,
    regions.lon
FROM fire_spans AS spans
LEFT JOIN vlf_outlook AS outlook ON outlook.region = spans.region AND outlook.lead_months = spans.months_ahead
LEFT JOIN fire_areas AS regions ON regions.region = spans.region
LEFT JOIN records AS large
    ON large.event = 'large_fire' AND large.region_set = spans.region_set AND large.region = spans.region
    AND large.lead_months = spans.months_ahead
LEFT JOIN records AS very_large
    ON very_large.event = 'very_large_fire' AND very_large.region_set = spans.region_set
    AND very_large.region = spans.region AND very_large.lead_months = spans.months_ahead
WHERE spans.season = 'month'
