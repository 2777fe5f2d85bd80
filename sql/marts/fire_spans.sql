-- The fire outlook's totals over each single month and each season, for each region and for each set that adds up.
-- Means come from `vlf_outlook`, and percentiles from the $draws draws of `fire_outlook_events`.
WITH members AS (
    SELECT region_set, region AS member, region FROM fire_areas
    UNION ALL
    SELECT region_set, region, 'All regions'
    FROM fire_areas
    WHERE NOT set_overlaps
    QUALIFY count(*) OVER (PARTITION BY region_set) > 1
),

outlook AS (
    SELECT members.region, own.* EXCLUDE (region)
    FROM vlf_outlook AS own
    JOIN members ON member = own.region
),

-- Seasons that start at leads 10 to 12 wrap round: they are under way, and their last months come first.
fire_seasons AS (
    SELECT region_set, region, arg_max(start, (area_ha, -start)) AS start
    FROM (
        SELECT region_set, region, start, sum(usual_area_ha) AS area_ha
        FROM outlook
        JOIN range(1, 13) AS starts(start) ON (lead_months - start + 12) % 12 < 4
        GROUP BY ALL
    )
    GROUP BY ALL
),

spans AS (
    SELECT region_set, region, 'month' AS season, lead AS first_lead, lead AS last_lead
    FROM fire_seasons, range(1, 13) AS leads(lead)
    UNION ALL
    SELECT region_set, region, 'next ' || months || ' months', 1, months
    FROM fire_seasons, unnest([3, 6, 12]) AS lengths(months)
    UNION ALL
    SELECT region_set, region, 'fire season', if(start > 9, 1, start), (start + 2) % 12 + 1
    FROM fire_seasons
),

numbered AS (
    SELECT *, row_number() OVER (ORDER BY region_set, region, season, first_lead) AS span FROM spans
),

means AS (
    SELECT
        span,
        any_value(init_month) AS observed_through,
        min(valid_month) AS first_month,
        max(valid_month) AS last_month,
        sum(fires_expected) AS fires_expected,
        sum(usual_fires) AS usual_fires,
        sum(area_expected_ha) AS area_expected_ha,
        sum(usual_area_ha) AS usual_area_ha,
        list(p_large_fire) AS large,
        list(p_very_large_fire) AS very_large,
        list(usual_p_large_fire) AS usual_large,
        list(usual_p_very_large_fire) AS usual_very_large
    FROM numbered
    JOIN outlook USING (region_set, region)
    WHERE lead_months BETWEEN first_lead AND last_lead
    GROUP BY span
),

parts AS (
    SELECT span, member AS region, valid_month AS month, cutoff_ha
    FROM numbered
    JOIN members USING (region_set, region)
    JOIN vlf_outlook AS own ON own.region = member AND lead_months BETWEEN first_lead AND last_lead
),

monthly AS (
    SELECT region, month, draw, count(*) AS fires, sum(area_ha) AS area_ha, max(area_ha) AS largest_ha
    FROM fire_outlook_events
    GROUP BY ALL
),

-- Largest first. Draws without a fire have no row, so a place past the end of a list stands for zero.
ranked AS (
    SELECT
        span,
        list_reverse_sort(list(fires)) AS fires,
        list_reverse_sort(list(area_ha)) AS area_ha,
        list_reverse_sort(list(largest_ha)) AS largest_ha,
        count(*) / $draws AS large_share,
        count_if(is_very_large) / $draws AS very_large_share
    FROM (
        SELECT
            span,
            sum(fires)::INTEGER AS fires,
            sum(area_ha) AS area_ha,
            max(largest_ha) AS largest_ha,
            bool_or(largest_ha > cutoff_ha) AS is_very_large
        FROM monthly
        JOIN parts USING (region, month)
        GROUP BY span, draw
    )
    GROUP BY span
),

-- The chance of any fire is the share of draws, held between the largest and the sum of its parts' exact chances.
-- For one region and month it is therefore exact.
totals AS (
    SELECT
        numbered.* EXCLUDE (span, last_lead),
        means.* EXCLUDE (span),
        least(greatest(large_share, list_max(large)), list_sum(large), 0.999999) AS p_large_fire,
        least(greatest(very_large_share, list_max(very_large)), list_sum(very_large), p_large_fire) AS p_very_large_fire,
        coalesce(fires[$draws * 9 // 10 + 1], 0) AS fires_p10,
        coalesce(fires[$draws // 2 + 1], 0) AS fires_p50,
        coalesce(fires[$draws // 10 + 1], 0) AS fires_p90,
        coalesce(area_ha[$draws * 9 // 10 + 1], 0) AS area_p10_ha,
        coalesce(area_ha[$draws // 2 + 1], 0) AS area_p50_ha,
        coalesce(area_ha[$draws // 10 + 1], 0) AS area_p90_ha,
        coalesce(largest_ha[$draws // 10 + 1], 0) AS largest_fire_p90_ha
    FROM numbered
    JOIN means USING (span)
    LEFT JOIN ranked USING (span)
),

-- The no-weather model is not simulated. Its months are taken to cluster as the outlook's do, so the logarithm of
-- the chance of no fire scales with the sum of the months' own.
usual AS (
    SELECT
        *,
        list_sum([ln(1 - p) FOR p IN usual_large]) / list_sum([ln(1 - p) FOR p IN large]) AS large_power,
        list_sum([ln(1 - p) FOR p IN usual_very_large]) / list_sum([ln(1 - p) FOR p IN very_large]) AS very_large_power
    FROM totals
)

SELECT
    * EXCLUDE (first_lead, large, very_large, usual_large, usual_very_large, large_power, very_large_power),
    first_lead AS months_ahead,
    $draws AS draws,
    least(1 - (1 - p_large_fire) ^ large_power, 0.999999) AS usual_p_large_fire,
    least(1 - (1 - p_very_large_fire) ^ very_large_power, usual_p_large_fire) AS usual_p_very_large_fire,
    fires_expected / usual_fires AS weather_factor,
    area_expected_ha / 0.40468564224 AS area_expected_acres,
    area_p10_ha / 0.40468564224 AS area_p10_acres,
    area_p50_ha / 0.40468564224 AS area_p50_acres,
    area_p90_ha / 0.40468564224 AS area_p90_acres,
    usual_area_ha / 0.40468564224 AS usual_area_acres,
    largest_fire_p90_ha / 0.40468564224 AS largest_fire_p90_acres
FROM usual
