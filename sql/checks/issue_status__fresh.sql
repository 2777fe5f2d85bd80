-- Warning: the data are stale, because a download failed or the observations end over two months ago.
SELECT half, coalesce(stale_reason, failed_sources) AS reason
FROM issue_status
WHERE is_stale OR failed_sources IS NOT NULL
