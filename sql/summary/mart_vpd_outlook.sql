-- The first season that shares no month with the observations.
SELECT
    region,
    strftime(valid_month - INTERVAL 1 MONTH, '%b') || '-' || strftime(valid_month + INTERVAL 1 MONTH, '%b %Y') AS season,
    round(vpd_hpa, 1) AS vpd_hpa,
    round(normal_hpa, 1) AS normal_hpa,
    round(p_above, 2) AS p_drier,
    track_record
FROM mart_vpd_outlook
WHERE lead_months = 3
ORDER BY p_above DESC, region
LIMIT 12
