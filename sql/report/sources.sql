-- The inputs, with the files of one public source, or of one setting, on one line.
SELECT
    input,
    coalesce(source, parse_filename(min(path)) || CASE WHEN count(*) > 1 THEN ' and others' ELSE '' END) AS name,
    count(*) AS files,
    CAST(sum(bytes) AS BIGINT) AS bytes,
    citation,
    licence,
    min(stale_reason) AS stale_reason
FROM meta_sources
GROUP BY input, source, citation, licence
ORDER BY input, name
