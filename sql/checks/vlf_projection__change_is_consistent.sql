-- The change is the future rate less the historical one, and lies inside both of its intervals.
SELECT model, region, scenario, change_mean
FROM vlf_projection
WHERE abs(future_months_per_decade - historical_months_per_decade - change_mean) > 1e-4
    OR change_mean NOT BETWEEN change_low AND change_high
    OR change_mean NOT BETWEEN member_change_low AND member_change_high
