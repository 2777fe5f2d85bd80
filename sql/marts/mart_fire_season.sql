-- The fire outlook's totals over several months.
SELECT spans.*, regions.lat, regions.lon
FROM fire_spans AS spans
LEFT JOIN fire_areas AS regions ON regions.region = spans.region
WHERE season <> 'month'
