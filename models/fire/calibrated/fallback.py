"""How far the fire outlook departs from climatology: only as far as the model's record has earned.

Forecasts hold `modelled`, `climatology_p` and `had`, by `event`, `region`, `init_month` and `lead_months`.
"""

import numpy as np
import xarray as xr

from firehorizon.models.verification.binary import brier_score

_INPUTS = ("modelled", "climatology_p", "had")
_HALF_TRUST_MONTHS = 60


def earned_weight(forecasts: xr.Dataset) -> xr.DataArray:
    """The model's weight at each start, from the earlier forecasts whose fires were known by then.

    A reliable model beats climatology's Brier score by its squared distance from climatology. The weight is the share
    of that promise which it has kept for this event, region and lead, marked down while its record is short. So it is
    zero, and the outlook is climatology, unless the model has had skill.
    """
    modelled, usual, had = (forecasts[name].transpose(..., "init_month", "lead_months") for name in _INPUTS)
    gain = brier_score(usual, had) - brier_score(modelled, had)
    is_known = forecasts["valid_month"].dt.year.values <= forecasts["trained_through"].values[:, None, None]
    kept, promised, months = (
        np.einsum("...pl,spl->...sl", np.where(gain.notnull(), values, 0), is_known)
        for values in (gain, brier_score(modelled, usual), 1)
    )
    share = np.divide(kept, promised, out=np.zeros_like(kept), where=promised > 0).clip(0, 1)
    return gain.copy(data=share * months / (months + _HALF_TRUST_MONTHS))


def blend(forecasts: xr.Dataset, weight: xr.DataArray) -> xr.Dataset:
    """Adds `weight` and the issued probability `p`.

    Where a very large fire would be likelier than a large one, both get the lower value. But a value that has fallen
    back to climatology stays there, and the other gives way.
    """
    p = forecasts["climatology_p"] + weight * (forecasts["modelled"] - forecasts["climatology_p"])
    large, very_large = (p.isel(event=index, drop=True) for index in (0, 1))
    common = very_large.where(weight.isel(event=1, drop=True) == 0, large)
    return forecasts.assign(p=p.where(very_large <= large, common), weight=weight)
