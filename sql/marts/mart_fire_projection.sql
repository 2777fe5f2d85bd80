-- The calibrated projection of each quantity, beside the observed past, the paper's method and the model's skill.
SELECT
    months.* EXCLUDE (quantity),
    $historical_years[1] AS historical_first_year,
    $historical_years[2] AS historical_last_year,
    $future_years[1] AS future_first_year,
    $future_years[2] AS future_last_year,
    months.observed_per_decade AS observed_months_per_decade,
    months.modelled_per_decade AS modelled_months_per_decade,
    months.historical_per_decade AS historical_months_per_decade,
    months.future_per_decade AS future_months_per_decade,
    CASE
        WHEN months.member_change_low > 0 THEN 'increase'
        WHEN months.member_change_high < 0 THEN 'decrease'
        ELSE 'unclear'
    END AS direction,
    months.climate_models >= $enough_models AND months.climate_models_agreeing >= 0.8 * months.climate_models
        AS is_agreed,
    fires.observed_per_decade / 10 AS observed_fires_per_year,
    fires.modelled_per_decade / 10 AS modelled_fires_per_year,
    fires.historical_per_decade / 10 AS historical_fires_per_year,
    fires.future_per_decade / 10 AS future_fires_per_year,
    fires.member_change_low / 10 AS fires_change_low,
    fires.member_change_high / 10 AS fires_change_high,
    area.observed_per_decade / 10 AS observed_area_ha_per_year,
    area.modelled_per_decade / 10 AS modelled_area_ha_per_year,
    area.historical_per_decade / 10 AS historical_area_ha_per_year,
    area.future_per_decade / 10 AS future_area_ha_per_year,
    area.member_change_low / 10 AS area_ha_change_low,
    area.member_change_high / 10 AS area_ha_change_high,
    area.historical_per_decade / 10 / 0.40468564224 AS historical_area_acres_per_year,
    area.future_per_decade / 10 / 0.40468564224 AS future_area_acres_per_year,
    paper.change_mean AS pet_bma_change_mean,
    paper.member_change_low AS pet_bma_member_change_low,
    paper.member_change_high AS pet_bma_member_change_high,
    skill.brier_skill,
    regions.lat,
    regions.lon
FROM (FROM fire_projection WHERE quantity = 'very_large_fire_months') AS months
JOIN (FROM fire_projection WHERE quantity = 'fires') AS fires USING (region_set, region, scenario)
JOIN (FROM fire_projection WHERE quantity = 'area_ha') AS area USING (region_set, region, scenario)
LEFT JOIN fire_regions AS regions USING (region_set, region)
LEFT JOIN (FROM vlf_projection WHERE model = 'pet_bma') AS paper USING (region_set, region, scenario)
LEFT JOIN (
    SELECT region_set, coalesce(region, 'All regions') AS region, brier_skill
    FROM vlf_skill
    WHERE model = 'calibrated' AND validation = 'rolling_origin' AND event = 'very_large_fire'
) AS skill USING (region_set, region)
