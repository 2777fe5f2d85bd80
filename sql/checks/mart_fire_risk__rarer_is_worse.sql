-- A rarer year is no milder, a year's largest fire is part of its area, and no region exceeds its set's total.
SELECT region_set, region, scenario, first_year, return_years
FROM mart_fire_risk
WINDOW
    curve AS (PARTITION BY region_set, region, scenario, first_year ORDER BY return_years),
    peers AS (PARTITION BY region_set, scenario, first_year, return_years)
QUALIFY fires < lag(fires) OVER curve
    OR area_ha < lag(area_ha) OVER curve
    OR largest_fire_ha < lag(largest_fire_ha) OVER curve
    OR largest_fire_ha > area_ha
    OR area_ha > max(area_ha) FILTER (region = 'All regions') OVER peers
