-- A season that is wholly ahead is the mean of its three single months.
SELECT season.region, season.lead_months, avg(months.vpd_hpa) - season.vpd_hpa AS excess_hpa
FROM mart_vpd_outlook AS season
JOIN vpd_monthly_forecast AS months
    ON months.region = season.region AND months.valid_month BETWEEN season.first_month AND season.last_month
WHERE season.months_ahead >= 1
GROUP BY season.region, season.lead_months, season.vpd_hpa
HAVING abs(excess_hpa) > 1e-3 OR count(*) <> 3
