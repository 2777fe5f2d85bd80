-- Each coming month, with the track record of the same region, calendar month and distance ahead.
-- That is from the cross-validation or, if that is off, in real time.
SELECT
    forecast.*,
    coalesce(record.track_record, 'not scored') AS track_record,
    record.skill_over_trend,
    record.skill_over_trend_low,
    record.skill_over_trend_high,
    regions.lat,
    regions.lon
FROM vpd_monthly_forecast AS forecast
JOIN vpd_regions AS regions ON regions.region = forecast.region
LEFT JOIN vpd_track_record AS record
    ON record.region = forecast.region AND record.months_ahead = forecast.months_ahead
    AND record.period = 'month' AND record.time_of_year = strftime(forecast.valid_month, '%b')
    AND record.validation = (SELECT min(validation) FROM vpd_track_record)
