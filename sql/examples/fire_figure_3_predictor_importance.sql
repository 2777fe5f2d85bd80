-- Fire paper, Figure 3: how often each predictor is used at all and in the first split, unweighted and weighted.
SELECT region, component, predictor, used_share, weighted_used_share, first_split_share, weighted_first_split_share
FROM pet_importance
ORDER BY region, component, first_split_share DESC, predictor
