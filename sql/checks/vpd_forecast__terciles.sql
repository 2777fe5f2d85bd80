-- The three tercile probabilities add up to 1, and the 10th percentile is not above the 90th.
SELECT model, region, lead_months FROM vpd_forecast WHERE abs(p_below + p_normal + p_above - 1) > 1e-6 OR p10_hpa > p90_hpa
