-- The next three seasons that share no month with the observations or with each other.
SELECT
    outlook.*,
    CAST(valid_month - INTERVAL 1 MONTH AS DATE) AS first_month,
    CAST(valid_month + INTERVAL 1 MONTH AS DATE) AS last_month,
    regions.is_group,
    CASE
        WHEN p_above >= 0.6 THEN 'Likely drier'
        WHEN p_below >= 0.6 THEN 'Likely moister'
        WHEN p_above >= greatest(0.4, p_normal, p_below + 0.1) THEN 'Leaning drier'
        WHEN p_below >= greatest(0.4, p_normal, p_above + 0.1) THEN 'Leaning moister'
        ELSE 'No clear lean'
    END AS lean
FROM mart_vpd_outlook AS outlook
JOIN vpd_regions AS regions USING (region)
WHERE lead_months IN (3, 6, 9)
ORDER BY regions.is_group DESC, region, lead_months
