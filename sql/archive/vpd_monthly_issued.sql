-- The latest outlook for single months as the archive keeps it.
SELECT
    region,
    observed_through,
    months_ahead,
    region_set,
    valid_month,
    vpd_hpa,
    vpd_p10_hpa,
    vpd_p90_hpa,
    normal_hpa,
    p_below,
    p_normal,
    p_above
FROM vpd_monthly_forecast
