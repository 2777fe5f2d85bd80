-- A very large fire is a large fire, so it cannot be the likelier of the two, nor happen without it.
SELECT model, region, month
FROM vlf_hindcast
WHERE p_very_large_fire > p_large_fire + 1e-9 OR had_very_large_fire > had_large_fire
