"""The method of Podschwit et al. (2018), "Multi-Model Forecasts of Very-Large Fire Occurences during the End of the
21st Century".

"The paper" in this package is that one. Its Section 2.3 is in `c45` and `forest`, 2.4 in `ensemble`, `posterior` and
`change`, and 2.5 in `assessment`. Equations are counted in the order of Section 2.4: 1 and 2 are the multi-model
averages, 3 and 4 the likelihood, and 5 the prior. `model` and `projection` put the parts together.
"""
