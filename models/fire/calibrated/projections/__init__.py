"""The calibrated model in today's climate and in the climate models': expected change, and return periods.

The record cannot say how fire will answer to lasting heat, or whether fuel will run short. So a projection is an
ensemble over `responses` to both, over `climates`, and over the error of the fit. `ensemble` drives its members,
`change` and `risk` summarise them, and `record` sets the model beside the observed past. `results` calls them.
"""
