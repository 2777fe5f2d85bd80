"""Probability estimation trees with Bayesian model averaging, as in Podschwit et al. (2018)."""
