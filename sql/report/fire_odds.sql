-- The fire outlook in three-month blocks: the mean monthly chance, and the weakest track record among the months.
SELECT
    region_set,
    region,
    (lead_months + 2) // 3 AS block,
    any_value(observed_through) AS observed_through,
    min(valid_month) AS first_month,
    max(valid_month) AS last_month,
    avg(p_large_fire) AS p_large_fire,
    avg(usual_p_large_fire) AS usual_large_fire,
    avg(p_very_large_fire) AS p_very_large_fire,
    avg(usual_p_very_large_fire) AS usual_very_large_fire,
    any_value(cutoff_ha) AS cutoff_ha,
    CASE
        WHEN bool_and(track_record = 'climatology') THEN 'climatology'
        ELSE arg_min(track_record, list_position(['not scored', 'too few events', 'none shown', 'slight', 'useful'], track_record))
    END AS track_record
FROM mart_fire_outlook
WHERE lead_months <= 9 AND region <> 'All regions'
GROUP BY region_set, region, block
ORDER BY region_set, region, block
