-- A very large fire is a large fire, so it cannot be the likelier of the two.
SELECT region, lead_months, p_large_fire, p_very_large_fire
FROM vlf_outlook
WHERE p_very_large_fire > p_large_fire
