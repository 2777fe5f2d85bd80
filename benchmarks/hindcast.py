"""A cross-validated LIM hindcast at the paper's size, against xeofs with linear-inverse-model.

Both sides refit climatology, EOFs and operator in each of 16 folds, and forecast every VPD cell at 18 leads.
"""

import warnings
from collections.abc import Callable, Iterable

import numpy as np
import xarray as xr
from joblib import Parallel, delayed
from linear_inverse_model import STLIM
from scipy.linalg import expm
from scipy.signal import lfilter
from xeofs.single import EOF

from benchmarks.harness import Row, race
from firehorizon.models.parallel import cores, thread_map
from firehorizon.models.verification.folds import Fold
from firehorizon.models.vpd.hindcast import make_folds
from firehorizon.models.vpd.lim.pair import fit_with_trend
from firehorizon.models.vpd.observations import Observations
from firehorizon.models.vpd.options import VpdOptions

MONTHS, LEADS = 768, np.arange(1, 19)
GRIDS = {
    "sst": (np.arange(-61, 63, 2.0), np.arange(-179, 177, 2.0)),
    "vpd": (np.arange(25, 50, 1.25), np.arange(-125, -62.5, 1.25)),
}
PATTERNS = {"sst": 15, "vpd": 10}
_OPTIONS = VpdOptions(sst_variance_share=0.9, vpd_variance_share=0.9)

type Fields = dict[str, xr.DataArray]


def synthetic_fields() -> Fields:
    """Red-noise patterns over white noise. The state holds about 25 EOFs, as the paper's does."""
    rng = np.random.default_rng(0)
    months = np.arange("1958-01", "2022-01", dtype="datetime64[M]").astype("datetime64[s]")
    fields = {}
    for name, axes in GRIDS.items():
        lat, lon = (axis.ravel() for axis in np.meshgrid(*axes, indexing="ij"))
        red = lfilter([1], [1, -0.8], rng.normal(size=(MONTHS, PATTERNS[name])), axis=0)
        values = red @ rng.normal(size=(PATTERNS[name], len(lat)))
        values += (
            0.42 * values.std() * rng.normal(size=values.shape) + 5 * np.cos(np.arange(MONTHS) * np.pi / 6)[:, None]
        )
        fields[name] = xr.DataArray(
            values, {"month": months, "lat": ("cell", lat), "lon": ("cell", lon)}, ("month", "cell")
        )
    return fields


def ours(fields: Fields, folds: list[Fold]) -> np.ndarray:
    record = Observations(fields)
    vpd = record.seasonal["vpd"].values

    def one(fold: Fold) -> np.ndarray:
        fit = fit_with_trend(record, fold.training, _OPTIONS)
        return fit.predict(vpd, fold.starts, LEADS)

    return np.concatenate(thread_map(one, folds))


def peer(fields: Fields, folds: list[Fold], kept: list[list[str]], spread: Callable) -> np.ndarray:
    """`kept` names the field of each component in each fold: the peer is spared choosing how many.

    `spread` maps the folds over the cores.
    """
    seasons = {}
    for name, field in fields.items():
        grid = field.set_index(cell=["lat", "lon"]).unstack().rename(month="time")
        seasons[name] = ((grid.shift(time=1) + grid + grid.shift(time=-1)) / 3).isel(time=slice(1, -1))

    def one(index: int) -> np.ndarray:
        warnings.simplefilter("ignore", FutureWarning)  # xeofs gives many, and each process has its own filters.
        fold, count = folds[index], kept[index].count
        trained, started = [], []
        for name, field in seasons.items():
            climatology = field[fold.training].groupby("time.month").mean(skipna=False)
            anomalies = field - climatology.values[field["time.month"].values - 1]
            eofs = EOF(count(name), center=False, use_coslat=True, check_nans=False, random_state=0)
            eofs.fit(anomalies[fold.training], "time")
            trained.append(eofs.scores().transpose("mode", "time").values)
            started.append(eofs.transform(anomalies[fold.starts]).transpose("mode", "time").values)
        # The package takes one unbroken series and leaves its end out of C0, so zeros fill the gap and pad the end.
        # It divides both covariances by the same count, where C(lag) has fewer pairs.
        lag, training = _OPTIONS.lag_months, np.flatnonzero(fold.training)
        state = np.zeros((len(kept[index]), len(fold.training) + lag))
        state[:, training] = np.vstack(trained)
        recount = np.log(len(training) / np.isin(training + lag, training).sum()) / lag
        operator = STLIM(state, lag).dynamical_operator_L() + recount * np.eye(len(state))
        forecast = expm(operator * LEADS[:, None, None]) @ np.vstack(started)
        patterns = eofs.components() / np.sqrt(np.cos(np.deg2rad(field["lat"])))
        vpd = forecast[:, count("sst") :].transpose(2, 0, 1)
        return vpd @ patterns.transpose("mode", "lat", "lon").values.reshape(count("vpd"), -1)

    return np.concatenate(spread(one, range(len(folds))))


def process_map(function: Callable, items: Iterable) -> list:
    """In processes that stay alive between calls, and share the fields through memory maps."""
    return Parallel(cores())(map(delayed(function), items))


def measure() -> list[Row]:
    fields = synthetic_fields()
    folds = make_folds(fields["vpd"]["month"].values[1:-1], "cross_validated", _OPTIONS)
    record = Observations(fields)
    kept = [fit_with_trend(record, fold.training, _OPTIONS).state.field.tolist() for fold in folds]
    with warnings.catch_warnings():
        peers = {
            "threads": lambda: peer(fields, folds, kept, thread_map),
            "processes": lambda: peer(fields, folds, kept, process_map),
        }
        sides = race({"ours": lambda: ours(fields, folds), **peers})
    best = min(peers, key=lambda name: sides[name][0])
    (ours_seconds, mine), (peer_seconds, theirs) = sides["ours"], sides[best]
    difference = np.linalg.norm(mine - theirs) / np.linalg.norm(theirs)
    if difference > 1e-6:
        raise AssertionError(f"The hindcasts differ by {difference:.1e} of their size.")
    agreement = f"hindcasts differ by {difference:.0e} of their size"
    return [Row("hindcast", ours_seconds, peer_seconds, f"xeofs with linear-inverse-model, in {best}", agreement)]
