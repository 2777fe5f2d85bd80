"""The paper's forests by rolling origin, so that they are scored on the same terms as the calibrated model."""

import numpy as np
import xarray as xr

from firehorizon.models.fire.calibrated.weather import years_of
from firehorizon.models.fire.forests.ensemble import UNWEIGHTED, WEIGHTED, equal_weights, hindcast
from firehorizon.models.fire.forests.forest import fit_forests
from firehorizon.models.fire.forests.posterior import likelihoods, sample_posterior
from firehorizon.models.fire.options import ForestOptions, SamplerOptions

# Only the weights' mean is needed, and it averages over a hundred trees, so short chains do.
_SHORT_CHAINS = SamplerOptions.model_validate({"chains": 2, "max_draws": 100})


def forest_block(
    record: xr.Dataset,
    observed: xr.DataArray,
    climate: xr.DataArray | None,
    block: tuple[int, int],
    training_years: int,
    options: ForestOptions,
    seed: int,
) -> list[xr.Dataset]:
    """One region's hindcasts of a block. Trees grow on the `training_years` before it, and earlier years weight them.

    `observed` is `(predictor, month)`, and `climate` is `(predictor, scenario, climate_model, month)`.
    """
    first, last = block
    had = record[["had_large_fire", "had_very_large_fire"]].astype(bool)

    def years(x: xr.DataArray, start: int, end: int) -> tuple[xr.DataArray, np.ndarray, np.ndarray]:
        outcomes, x = xr.align(had.isel(month=(start <= years_of(had)) & (years_of(had) <= end)), x)
        return x, outcomes["had_large_fire"].values, outcomes["had_very_large_fire"].values

    x, *outcomes = years(observed, first - training_years, first - 1)
    if not x.size:
        return []
    forests = fit_forests(x.values, outcomes[0], outcomes[1], options, seed)
    weights = {UNWEIGHTED: equal_weights(options.trees, 1)}
    if climate is not None:
        is_covered = climate.isel(predictor=0).notnull().any("scenario").all("climate_model")
        x, *outcomes = years(climate.isel(month=is_covered.values), 0, first - training_years - 1)
        weights[WEIGHTED] = weights[UNWEIGHTED]
        if outcomes[0].any():
            tuning = likelihoods(forests, x.values, outcomes[0], outcomes[1])
            weights[WEIGHTED] = sample_posterior(tuning, _SHORT_CHAINS, seed).mean()
    x = years(observed, first, last)[0]
    return [
        hindcast(forests, x, own).merge(had, join="left").assign_coords(model=model, trained_through=first - 1)
        for model, own in weights.items()
    ]
