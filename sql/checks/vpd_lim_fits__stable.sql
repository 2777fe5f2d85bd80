-- Every mode of every fitted LIM decays. One that grows would make forecasts without bound.
SELECT model, validation, first_init_month, max_growth_per_month FROM vpd_lim_fits WHERE max_growth_per_month >= 0
