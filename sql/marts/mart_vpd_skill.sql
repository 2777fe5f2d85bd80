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
    outlook.lead_months - 2 AS months_ahead,
    list_position($seasons, outlook.season) AS season_number,
    outlook.overlaps_start,
    outlook.validation AS held_out_by,
    coalesce(record.track_record, 'not scored') AS track_record,
    record.skill_over_trend,
    record.skill_over_trend_low,
    record.skill_over_trend_high,
    outlook.acc,
    outlook.acc_low,
    outlook.acc_high,
    outlook.mse_skill,
    trend.mse_skill AS pooled_trend_mse_skill,
    baseline.mse_skill AS trend_persistence_mse_skill,
    lim.acc AS lim_acc,
    lim.mse_skill AS lim_mse_skill
FROM scores AS outlook
LEFT JOIN vpd_track_record AS record
    ON record.validation = outlook.validation AND record.region = outlook.region AND record.period = 'season'
    AND record.time_of_year = outlook.season AND record.months_ahead = outlook.lead_months - 2
LEFT JOIN scores AS trend
    ON trend.model = 'pooled_trend' AND trend.region = outlook.region
    AND trend.season = outlook.season AND trend.lead_months = outlook.lead_months
LEFT JOIN scores AS baseline
    ON baseline.model = 'trend_persistence' AND baseline.region = outlook.region
    AND baseline.season = outlook.season AND baseline.lead_months = outlook.lead_months
LEFT JOIN scores AS lim
    ON lim.model = 'lim' AND lim.region = outlook.region
    AND lim.season = outlook.season AND lim.lead_months = outlook.lead_months
WHERE outlook.model = 'outlook'
