"""One partially pooled logistic regression for all regions of a set.

The log odds of a month are a seasonal baseline, a slowly drifting level and a response to the weather. Every
coefficient is a sum of parts: one that all regions share, one that follows a region's wetness, and departures of
the region, of the event and of both. Each part has a Gaussian prior, so the whole is one ridge regression on
rescaled columns. Months with several large fires are a third event, which only helps to train.
"""

from dataclasses import dataclass

import numpy as np
import xarray as xr
from scipy import sparse
from scipy.sparse.linalg import splu
from scipy.special import expit

from firehorizon.models.fire.calibrated.weather import Normals, monthly_means, series_of
from firehorizon.models.fire.months import calendar_of, years_of

EVENTS = ("large_fire", "very_large_fire")
FEWEST_TRAINING_YEARS = 10
"""Hindcasts start once this many years of fires are known."""
_SEVERAL_FIRES = 3
# The events of one month are not independent evidence, so each counts for less than one observation.
_EVENT_WEIGHTS = np.array([0.8, 0.8, 0.5])
_DRIFT_STEP_YEARS = 4

# Prior standard deviations in log odds. A group of terms that a part does not list has no such part.
_PRIORS = {
    "shared": {"weather": 0.3, "drift": 0.16},
    "wetness": {"weather": 0.3},
    "region": {"weather": 0.12, "drift": 0.16, "level": 2, "wave_1": 1.5, "wave_2": 0.7, "wave_3": 0.3, "month": 0.3},
    "event": {"weather": 0.07, "level": 3},
    "event_region": {"level": 0.5, "wave_1": 0.3},
}


def up_to(record: xr.Dataset, year: int) -> xr.Dataset:
    """The months up to the end of `year`."""
    return record.isel(month=years_of(record) <= year)


def outcomes_of(record: xr.Dataset) -> np.ndarray:
    """Whether each event happened, as `(event, region, month)`."""
    return np.stack([record["fires"].values > 0, record["had_very_large_fire"].values > 0])


def climatology(record: xr.Dataset) -> np.ndarray:
    """How often each event happened, as `(event, region, calendar month)`."""
    return monthly_means(outcomes_of(record), calendar_of(record))


def _baseline_terms(years: np.ndarray, calendar: np.ndarray, trained: tuple[int, int]) -> dict[str, np.ndarray]:
    """The terms that do not depend on weather, as `(month, term)` by group.

    Drift is a random walk in linear steps. It is zero from the last training year on, so it is never extrapolated.
    """
    angle = calendar[:, None] * np.pi / 6
    waves = {f"wave_{k}": np.hstack([np.sin(k * angle), np.cos(k * angle)]) for k in (1, 2, 3)}
    knots = np.arange(trained[1], trained[0], -_DRIFT_STEP_YEARS)
    drift = ((years[:, None] - knots) / _DRIFT_STEP_YEARS).clip(-1, 0)
    return {"level": np.ones_like(angle), **waves, "month": np.eye(12)[calendar], "drift": drift}


def _loadings(groups: list[str], wetness: np.ndarray) -> sparse.csr_array:
    """Maps parameters with unit priors to the coefficients of each `(event, region, term)`."""
    events, regions = len(_EVENT_WEIGHTS), len(wetness)
    members = {
        "shared": np.ones((events * regions, 1)),
        "wetness": np.tile(wetness, events)[:, None],
        "region": np.tile(np.eye(regions), (events, 1)),
        "event": np.repeat(np.eye(events), regions, axis=0),
        "event_region": np.eye(events * regions),
    }
    parts = []
    for part, prior in _PRIORS.items():
        scales = np.array([prior.get(group, 0.0) for group in groups])
        parts.append(sparse.kron(sparse.csr_array(members[part]), np.diag(scales)[:, scales > 0], format="csr"))
    return sparse.hstack(parts, format="csr")


@dataclass(frozen=True)
class Fit:
    """A fitted model. `coefficients` is `(event, region, term)`, with the weather's terms first.

    It may have a leading axis of draws, which then leads every result.
    """

    regions: np.ndarray
    trained: tuple[int, int]
    normals: Normals
    seen: np.ndarray
    """The predictors of the training months, as `(region, month, predictor)`."""
    coefficients: np.ndarray

    def of_region(self, region: str) -> "Fit":
        """The fit of one region, whose arrays keep their axis of regions."""
        one = self.regions == region
        normals = Normals(*({name: v[one] for name, v in part.items()} for part in vars(self.normals).values()))
        return Fit(self.regions[one], self.trained, normals, self.seen[one], self.coefficients[..., one, :])

    @property
    def slopes(self) -> np.ndarray:
        """The coefficients of the weather's predictors."""
        return self.coefficients[..., : self.seen.shape[-1]]

    def baseline(self, years: np.ndarray, calendar: np.ndarray) -> np.ndarray:
        """Log odds in normal weather, as `(event, region, month)`."""
        terms = np.hstack(list(_baseline_terms(years, calendar, self.trained).values()))
        return self.coefficients[..., self.seen.shape[-1] :] @ terms.T

    def latest_baseline(self) -> np.ndarray:
        """The baseline of each calendar month from the last training year on."""
        return self.baseline(np.full(12, self.trained[1]), np.arange(12))

    def unguarded_response(self, predictors: np.ndarray) -> np.ndarray:
        """What the weather `(region, month, predictor)` adds to the log odds, as `(event, region, month)`."""
        return np.einsum("...erj,rmj->...erm", self.slopes.astype(predictors.dtype), predictors, optimize=True)

    def limits(self) -> np.ndarray:
        """The least and the greatest response in training, as `(2, event, region, 1)`."""
        seen = self.unguarded_response(self.seen)
        return np.stack([seen.min(-1), seen.max(-1)])[..., None]

    def response(self, predictors: np.ndarray) -> np.ndarray:
        """The response to `(region, ..., predictor)`, as `(event, region, ...)`, held within its range in training."""
        flat = self.unguarded_response(predictors.reshape(len(predictors), -1, predictors.shape[-1]))
        return flat.clip(*self.limits()).reshape(*flat.shape[:-1], *predictors.shape[1:-1])

    def predict(self, weather: xr.Dataset) -> xr.Dataset:
        """`p_large_fire` and `p_very_large_fire` in each region and month of observed weather."""
        calendar = calendar_of(weather)
        response = self.response(self.normals.predictors(series_of(weather), calendar))
        large, very_large = expit(self.baseline(years_of(weather), calendar) + response)
        dims = ("region", "month")
        variables = {"p_large_fire": (dims, large), "p_very_large_fire": (dims, np.minimum(very_large, large))}
        return xr.Dataset(variables, {"region": self.regions, "month": weather["month"].values})


def fit(record: xr.Dataset, weather: xr.Dataset, draws: int = 0, seed: int = 0) -> Fit:
    """Fit on every month of `record`, which holds `fires` and `had_very_large_fire` by region and month.

    `weather` has the same regions and at least those months. Its later months are not looked at.
    With `draws`, the result holds that many plausible fits in place of the best one.
    """
    from sklearn.linear_model import LogisticRegression

    weather = weather.isel(month=weather["month"].values <= record["month"].values[-1])
    normals = Normals.of(weather)
    is_recorded = np.isin(weather["month"].values, record["month"].values)
    predictors = normals.predictors(series_of(weather), calendar_of(weather))[:, is_recorded]
    years = years_of(record)
    trained = (int(years[0]), int(years[-1]))

    baseline = _baseline_terms(years, calendar_of(record), trained)
    groups = ["weather"] * len(normals.names) + [name for name, terms in baseline.items() for _ in terms.T]
    loadings = _loadings(groups, normals.wetness)
    blocks = [sparse.coo_array(np.hstack([own, *baseline.values()])) for own in predictors]
    design = sparse.block_diag(blocks * len(_EVENT_WEIGHTS), format="csr") @ loadings

    outcomes = np.stack([*outcomes_of(record), record["fires"].values >= _SEVERAL_FIRES])
    weights = np.repeat(_EVENT_WEIGHTS, outcomes[0].size)
    # A blank row of each class changes nothing, and lets a record without any fire be fitted.
    learner = LogisticRegression(solver="newton-cg", fit_intercept=False, tol=1e-6).fit(
        sparse.vstack([design, sparse.csr_array((2, design.shape[1]))]),
        np.append(outcomes, [False, True]),
        np.append(weights, [1, 1]),
    )
    parameters = learner.coef_[0]
    if draws:
        row_years = np.broadcast_to(years - years[0], outcomes.shape).ravel()
        errors = _errors(design, expit(design @ parameters), outcomes.ravel(), weights, row_years, draws // 2, seed)
        parameters = parameters[:, None] + np.hstack([errors, -errors])  # in pairs, so their mean is the best fit
    coefficients = (loadings @ parameters).T.reshape(*parameters.shape[1:], *outcomes.shape[:2], -1)
    return Fit(record["region"].values, trained, normals, predictors, coefficients[..., : len(EVENTS), :, :])


def _errors(
    design: sparse.csr_array,
    fitted: np.ndarray,
    outcomes: np.ndarray,
    weights: np.ndarray,
    years: np.ndarray,
    draws: int,
    seed: int,
) -> np.ndarray:
    """Draws of the parameters' error: one Newton step after reweighting whole years and redrawing the prior.

    Regions and months of one year burn together, which the likelihood's own curvature would ignore.
    """
    random = np.random.default_rng(seed)
    size = design.shape[1]
    curvature = design.T @ (design * (weights * fitted * (1 - fitted))[:, None]) + sparse.eye_array(size)
    residuals = sparse.csr_array((weights * (outcomes - fitted), (np.arange(len(years)), years)))
    scores = (design.T @ residuals).toarray()
    scores -= scores.mean(1, keepdims=True)
    shocks = scores @ random.standard_normal((scores.shape[1], draws)) + random.standard_normal((size, draws))
    return splu(curvature.tocsc()).solve(shocks)
