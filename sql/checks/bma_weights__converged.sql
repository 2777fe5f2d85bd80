-- Every weight's chains must agree before its projections are published. If not, raise `fire.max_draws`.
SELECT region, component, member, scale_reduction, draws FROM bma_weights WHERE NOT is_converged
