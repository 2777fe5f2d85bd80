-- Each summer's area (June to September) in each region, as forecast at the end of May and as it then burned.
SELECT
    region,
    year(init_month) AS year,
    sum(area_expected_ha) AS forecast_ha,
    sum(usual_area_ha) AS no_weather_ha,
    sum(area_ha) AS burned_ha
FROM vlf_outlook_hindcast
WHERE month(init_month) = 5 AND lead_months <= 4
GROUP BY ALL
HAVING count(*) = 4
ORDER BY region, year
