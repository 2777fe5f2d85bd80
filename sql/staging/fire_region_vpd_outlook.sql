-- For each fire region, last observed month and lead: the newest VPD outlook then at hand for the season centred on
-- the month ahead. A VPD outlook's start is the centre of a season, so it is issued a month after its `init_month`.
WITH regional AS (
    SELECT
        region,
        (init_month + INTERVAL 1 MONTH)::DATE AS issued,
        valid_month,
        weighted_avg(anomaly_hpa, area_km2) AS anomaly_hpa
    FROM vpd_outlook_real_time_grid
    JOIN fire_region_cells USING (lat, lon)
    GROUP BY region, init_month, valid_month
),

wanted AS (
    SELECT DISTINCT region, valid_month, lead_months, (valid_month - to_months(lead_months))::DATE AS month
    FROM regional, (SELECT unnest($leads) AS lead_months)
)

SELECT wanted.region, month, lead_months, anomaly_hpa
FROM wanted
ASOF JOIN regional
    ON wanted.region = regional.region AND wanted.valid_month = regional.valid_month AND month >= issued
