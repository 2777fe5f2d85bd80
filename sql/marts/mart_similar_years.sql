-- The fires that followed each similar year, beside the mean of the same months in every year that is mapped whole.
WITH shared AS (
    SELECT region
    FROM vpd_regions AS vpd
    JOIN fire_regions AS fire USING (region)
    JOIN fire_record_coverage USING (region)
    WHERE fire.is_included AND is_recorded AND abs(fire.area_km2 - vpd.area_km2) <= 0.05 * vpd.area_km2
),

spans AS (
    SELECT
        region,
        (first_month + to_years(shift))::DATE AS first_month,
        (last_month + to_years(shift))::DATE AS last_month
    FROM vpd_similar_years, range(-300, 300) AS years (shift)
    WHERE rank = 1 AND region IN (FROM shared)
),

burned AS (
    SELECT
        spans.region,
        spans.first_month,
        count(fires.area_ha) AS large_fires,
        coalesce(sum(fires.area_ha ORDER BY fires.area_ha), 0) AS burned_area_ha
    FROM spans
    JOIN fire_periods AS mapped
        ON mapped.period = 'record' AND spans.first_month >= mapped.first_month AND spans.last_month <= mapped.last_month
    LEFT JOIN large_fires AS fires
        ON fires.region = spans.region AND fires.month BETWEEN spans.first_month AND spans.last_month
    GROUP BY ALL
),

usual AS (
    SELECT
        region,
        avg(large_fires) AS usual_large_fires,
        avg(burned_area_ha ORDER BY first_month) AS usual_burned_area_ha
    FROM burned
    GROUP BY region
)

SELECT *, year(similar_month) AS similar_year
FROM vpd_similar_years
LEFT JOIN burned USING (region, first_month)
LEFT JOIN usual USING (region)
