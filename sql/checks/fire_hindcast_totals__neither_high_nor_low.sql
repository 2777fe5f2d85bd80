-- Warning: given their weather, the testing years had far more or far fewer large fires than the model simulates.
-- At least two of them, and most, lie on one side of its 90% range. Check that `fire.fires` is complete in them.
SELECT region_set, count(*) AS years, count_if(fires > fires_p95) AS above, count_if(fires < fires_p05) AS below
FROM fire_hindcast_totals
WHERE model = 'calibrated'
GROUP BY region_set
HAVING greatest(above, below) >= 2 AND greatest(above, below) > years / 2
