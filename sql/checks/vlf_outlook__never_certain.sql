-- No month is safe from fire, nor sure of it.
SELECT region, lead_months, p_large_fire, p_very_large_fire
FROM vlf_outlook
WHERE least(p_very_large_fire, usual_p_very_large_fire, fires_expected) <= 0 OR p_large_fire >= 1
