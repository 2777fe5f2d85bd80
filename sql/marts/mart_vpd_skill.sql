-- The outlook's skill beside the other models', from the cross-validation or, if that is off, in real time.
WITH scores AS (
    SELECT * FROM vpd_skill
    WHERE validation = (SELECT min(validation) FROM vpd_skill WHERE model = 'outlook')
)
SELECT
    outlook.region,
    outlook.season,
    outlook.lead_months,
    outlook.region_set,
    list_position($seasons, outlook.season) AS season_number,
    outlook.overlaps_start,
    outlook.validation AS held_out_by,
    CASE
        WHEN outlook.overlaps_start THEN 'partly observed'
        WHEN outlook.acc_low <= 0 OR outlook.mse_skill < 0.02 THEN 'none shown'
        WHEN outlook.mse_skill < 0.2 THEN 'slight'
        ELSE 'useful'
    END AS track_record,
    outlook.acc,
    outlook.acc_low,
    outlook.acc_high,
    outlook.mse_skill,
    baseline.mse_skill AS trend_persistence_mse_skill,
    lim.acc AS lim_acc,
    lim.mse_skill AS lim_mse_skill
FROM scores AS outlook
LEFT JOIN scores AS baseline
    ON baseline.model = 'trend_persistence' AND baseline.region = outlook.region
    AND baseline.season = outlook.season AND baseline.lead_months = outlook.lead_months
LEFT JOIN scores AS lim
    ON lim.model = 'lim' AND lim.region = outlook.region
    AND lim.season = outlook.season AND lim.lead_months = outlook.lead_months
WHERE outlook.model = 'outlook'
