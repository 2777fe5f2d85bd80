-- The calibrated projection, wide intervals first, beside the paper's method and the model's track record.
SELECT
    ours.region,
    ours.scenario,
    ours.region_set,
    ours.historical_months_per_decade,
    ours.future_months_per_decade,
    ours.future_decade_low,
    ours.future_decade_high,
    ours.change_mean,
    ours.member_change_low,
    ours.member_change_high,
    ours.climate_models,
    ours.climate_models_agreeing,
    ours.outside_training_share,
    paper.change_mean AS pet_bma_change_mean,
    paper.member_change_low AS pet_bma_member_change_low,
    paper.member_change_high AS pet_bma_member_change_high,
    skill.brier_skill,
    summary.cutoff_ha,
    regions.lat,
    regions.lon
FROM vlf_projection AS ours
JOIN fire_regions AS regions ON regions.region = ours.region
JOIN fire_region_summary AS summary ON summary.region = ours.region AND summary.period = 'training'
LEFT JOIN vlf_projection AS paper
    ON paper.model = 'pet_bma' AND paper.region = ours.region AND paper.scenario = ours.scenario
LEFT JOIN vlf_skill AS skill
    ON skill.model = 'calibrated' AND skill.region = ours.region
    AND skill.validation = 'rolling_origin' AND skill.event = 'very_large_fire'
WHERE ours.model = 'calibrated'
