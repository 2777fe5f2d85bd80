-- The paper's 12 predictors for every series of weather, observed or modelled, in months with 23 before them.
-- All are normalised by the same whole, observed base years: a moving base would cancel the warming.
WITH base AS (
    SELECT region, month(month) AS calendar_month, tas_c
    FROM weather_monthly
    WHERE year(month) BETWEEN $base_first AND $base_last
        AND year(month) < (SELECT year(max(month) + INTERVAL 1 MONTH) FROM weather_monthly)
),

all_year AS (
    SELECT region, avg(tas_c) AS mean_c, stddev_samp(tas_c) AS sd_c FROM base GROUP BY region
),

same_month AS (
    SELECT region, calendar_month, avg(tas_c) AS mean_c, stddev_samp(tas_c) AS sd_c
    FROM base
    GROUP BY region, calendar_month
),

rolling AS (
    SELECT
        *,
        month(month) AS calendar_month,
        min(tas_c) OVER (run ROWS 11 PRECEDING) AS tas_min_12_c,
        max(tas_c) OVER (run ROWS 11 PRECEDING) AS tas_max_12_c,
        sum(pr_mm) OVER (run ROWS 2 PRECEDING) AS pr_3_mm,
        sum(pr_mm) OVER (run ROWS 5 PRECEDING) AS pr_6_mm,
        sum(pr_mm) OVER (run ROWS 11 PRECEDING) AS pr_12_mm,
        sum(pr_mm) OVER (run ROWS 23 PRECEDING) AS pr_24_mm
    FROM series
    WINDOW run AS (PARTITION BY region, scenario, climate_model ORDER BY month)
    QUALIFY date_diff('month', lag(month, 23) OVER run, month) = 23
)

SELECT
    region,
    scenario,
    climate_model,
    month,
    coalesce((tas_c - all_year.mean_c) / nullif(all_year.sd_c, 0), 0)::FLOAT AS seasonality,
    coalesce((tas_c - same_month.mean_c) / nullif(same_month.sd_c, 0), 0)::FLOAT AS departure,
    tas_min_12_c::FLOAT AS tas_min_12_c,
    tas_max_12_c::FLOAT AS tas_max_12_c,
    huss_g_per_kg::FLOAT AS huss_g_per_kg,
    pr_mm::FLOAT AS pr_1_mm,
    pr_3_mm::FLOAT AS pr_3_mm,
    pr_6_mm::FLOAT AS pr_6_mm,
    pr_12_mm::FLOAT AS pr_12_mm,
    pr_24_mm::FLOAT AS pr_24_mm,
    wind_m_per_s::FLOAT AS wind_m_per_s,
    wind_max_m_per_s::FLOAT AS wind_max_m_per_s
FROM rolling
JOIN all_year USING (region)
JOIN same_month USING (region, calendar_month)
