-- A hindcast may learn only from years that had ended by its start.
SELECT region, init_month, trained_through
FROM vlf_outlook_hindcast
WHERE make_date(trained_through, 12, 1) > init_month
