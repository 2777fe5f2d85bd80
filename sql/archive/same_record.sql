-- The regions for which an earlier record is today's, but for revisions. Over the months that both hold, their
-- differences must add up to at most $tolerance of the larger total, in the region and in its whole set.
WITH compared AS (
    SELECT
        earlier.record_sha256,
        today.region_set,
        today.region,
        today.quantity,
        sum(abs(today.amount - earlier.amount)) AS difference,
        greatest(sum(today.amount), sum(earlier.amount)) AS total
    FROM earlier_records AS earlier
    JOIN record AS today USING (region, month, quantity)
    GROUP BY ALL
),
judged AS (
    SELECT
        record_sha256,
        region,
        difference <= $tolerance * total
        AND sum(difference) OVER whole_set <= $tolerance * sum(total) OVER whole_set AS agrees
    FROM compared
    WINDOW whole_set AS (PARTITION BY record_sha256, region_set, quantity)
)
SELECT record_sha256, region
FROM judged
GROUP BY ALL
HAVING bool_and(agrees)
