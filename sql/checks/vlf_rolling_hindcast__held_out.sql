-- Every month must come after the years that its model learnt from.
SELECT model, region, month, trained_through
FROM vlf_rolling_hindcast
WHERE year(month) <= trained_through
