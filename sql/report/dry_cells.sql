-- The next three seasons that share no month with the observations or with each other, cell by cell.
SELECT
    CAST(valid_month - INTERVAL 1 MONTH AS DATE) AS first_month,
    CAST(valid_month + INTERVAL 1 MONTH AS DATE) AS last_month,
    lat,
    lon,
    p_above AS value
FROM vpd_forecast_grid
WHERE model = 'outlook' AND lead_months IN (3, 6, 9)
ORDER BY ALL
