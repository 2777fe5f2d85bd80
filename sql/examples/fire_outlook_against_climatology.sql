-- The next six months' chance of a very large fire beside the usual one, and how well that lead has verified.
SELECT region, valid_month, p_very_large_fire, usual_p_very_large_fire, brier_skill, brier_skill_low, brier_skill_high
FROM vlf_outlook
LEFT JOIN (FROM vlf_outlook_skill WHERE event = 'very_large_fire') USING (region, lead_months)
WHERE lead_months <= 6
ORDER BY region, valid_month
