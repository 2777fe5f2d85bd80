-- Dryness and fire side by side, by area and single month, with the change since the previous month's issue.
WITH fire AS (
    SELECT *, fires_expected / nullif(usual_fires, 0) AS times_usual FROM mart_fire_outlook
),

-- An area that both halves have takes the fire half's set, in every month.
regions AS (
    SELECT
        region,
        coalesce(fire_regions.region_set, vpd_regions.region_set) AS region_set,
        coalesce(fire_regions.lat, vpd_regions.lat) AS lat,
        coalesce(fire_regions.lon, vpd_regions.lon) AS lon
    FROM fire_regions
    FULL JOIN vpd_regions USING (region)
),

-- A set's total can be compared only if the previous issue had all of its regions.
previous_totals AS (
    SELECT
        fire.region_set,
        valid_month,
        sum(previous.fires_expected) AS fires_expected,
        bool_or(previous.is_replayed) AS is_replayed
    FROM fire
    LEFT JOIN previous_outlook AS previous USING (region, valid_month)
    WHERE region <> 'All regions'
    GROUP BY ALL
    HAVING count(previous.fires_expected) = count(*)
),

joined AS (
    SELECT
        coalesce(regions.region_set, fire.region_set) AS region_set,
        region,
        valid_month,
        least(vpd.observed_through, fire.observed_through) AS observed_through,
        greatest(vpd.months_ahead, fire.months_ahead) AS months_ahead,
        vpd.vpd_hpa,
        vpd.vpd_p10_hpa,
        vpd.vpd_p90_hpa,
        vpd.normal_hpa,
        vpd.departure_hpa,
        vpd.p_below,
        vpd.p_above,
        vpd.leaning,
        vpd.track_record AS vpd_track_record,
        fire.p_large_fire,
        fire.usual_p_large_fire,
        fire.p_very_large_fire,
        fire.usual_p_very_large_fire,
        fire.cutoff_ha,
        fire.fires_expected,
        fire.fires_p10,
        fire.fires_p90,
        fire.usual_fires,
        fire.area_expected_ha,
        fire.area_p10_ha,
        fire.area_p50_ha,
        fire.area_p90_ha,
        fire.usual_area_ha,
        CASE
            WHEN greatest(fire.fires_expected, fire.usual_fires) < 0.05 THEN 'little fire'
            WHEN fire.times_usual >= 1.5 THEN 'well above usual'
            WHEN fire.times_usual >= 1.2 THEN 'above usual'
            WHEN fire.times_usual > 1 / 1.2 THEN 'near usual'
            WHEN fire.times_usual > 1 / 1.5 THEN 'below usual'
            WHEN fire.times_usual >= 0 THEN 'well below usual'
        END AS fire_leaning,
        fire.track_record AS fire_track_record,
        regions.lat,
        regions.lon
    FROM mart_vpd_monthly_outlook AS vpd
    FULL JOIN fire USING (region, valid_month)
    LEFT JOIN regions USING (region)
)

SELECT
    joined.*,
    joined.vpd_hpa - previous.vpd_hpa AS vpd_change_hpa,
    joined.p_above - previous.p_above AS p_above_change,
    joined.p_very_large_fire - previous.p_very_large_fire AS p_very_large_fire_change,
    joined.fires_expected - coalesce(previous.fires_expected, totals.fires_expected) AS fires_expected_change,
    coalesce(previous.is_replayed, totals.is_replayed) AS is_previous_replayed,
    coalesce(vpd_status.is_stale, false) OR coalesce(fire_status.is_stale, false) AS is_stale,
    coalesce(vpd_status.is_hindsight, false) OR coalesce(fire_status.is_hindsight, false) AS is_hindsight
FROM joined
LEFT JOIN previous_outlook AS previous ON previous.region = joined.region AND previous.valid_month = joined.valid_month
LEFT JOIN previous_totals AS totals
    ON joined.region = 'All regions' AND totals.region_set = joined.region_set AND totals.valid_month = joined.valid_month
LEFT JOIN issue_status AS vpd_status ON vpd_status.half = 'vpd' AND joined.vpd_hpa IS NOT NULL
LEFT JOIN issue_status AS fire_status ON fire_status.half = 'fire' AND joined.fires_expected IS NOT NULL
