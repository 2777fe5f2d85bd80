"""The analyses of Breeden et al. (2025): what is inside the LIMs, and their forecasts of opportunity."""

from firehorizon.models.vpd.hindcast import hindcast, over_validation
from firehorizon.models.vpd.lim import diagnostics, maps, optimal
from firehorizon.models.vpd.lim.models import DETRENDED_MODELS
from firehorizon.models.vpd.lim.opportunities import opportunities
from firehorizon.models.vpd.lim.pair import fit_pair
from firehorizon.models.vpd.lim.sfo_skill import score_opportunities
from firehorizon.models.vpd.options import VpdOptions
from firehorizon.orchestration.assets.vpd_inputs import INPUTS, read_observations
from firehorizon.warehouse.catalog import vpd_diagnostics as inside
from firehorizon.warehouse.catalog import vpd_opportunities as sfos
from firehorizon.warehouse.catalog.vpd import VPD_SFO
from firehorizon.warehouse.steps import Outputs, Run, step

_PER_LIM = {
    inside.VPD_TAU_TEST: diagnostics.tau_test,
    inside.VPD_COMPONENTS: diagnostics.components,
    inside.VPD_OPERATOR: diagnostics.matrices,
    inside.VPD_NOISE_SPECTRUM: diagnostics.noise_spectrum,
}
_SFO_SKILL = (sfos.VPD_SFO_SKILL, sfos.VPD_SFO_CLASSES, sfos.VPD_SFO_SKILL_GRID)


@step(
    "vpd",
    "vpd",
    whole_years=INPUTS,
    writes=[
        *(*_PER_LIM, inside.VPD_MODES, inside.VPD_PATTERNS, sfos.VPD_OPTIMAL_GROWTH),
        *(inside.VPD_TREND, inside.VPD_TREND_MAPS, inside.VPD_VARIANCE_MAPS),
    ],
    options=[VpdOptions],
)
def describe_lims(run: Run) -> Outputs:
    """Fits the two LIMs to the record's whole years, and lays out their operators, modes, trend and patterns."""
    options, observations = run.options(VpdOptions), read_observations(run)
    pair = fit_pair(observations, observations.latest, options)
    if pair.trend.method != options.detrending:
        run.say("No real mode of the LIM follows time, so the record is detrended with a straight line.")
    lims, growth = pair.by_name.items(), optimal.optimal_growth(pair.detrended.operator, options.max_lead_months)
    return {
        **{table: [describe(lim).assign(model=name) for name, lim in lims] for table, describe in _PER_LIM.items()},
        inside.VPD_MODES: [diagnostics.modes(pair, lim).assign(model=name) for name, lim in lims],
        inside.VPD_PATTERNS: [
            *(rows.assign(model="lim") for rows in maps.patterns(observations, pair.with_trend)),
            *(rows.assign(model="lim_detrended") for rows in maps.patterns(observations, pair.detrended, growth)),
        ],
        inside.VPD_TREND: diagnostics.trend_series(observations, pair),
        inside.VPD_TREND_MAPS: maps.trend_maps(observations, pair),
        inside.VPD_VARIANCE_MAPS: maps.variance_maps(observations, pair),
        sfos.VPD_OPTIMAL_GROWTH: growth.drop_dims("component"),
    }


@step(
    "vpd",
    "vpd",
    whole_years=INPUTS,
    writes=[VPD_SFO, *_SFO_SKILL, sfos.VPD_OPTIMAL_PROJECTIONS, sfos.VPD_SFO_PROJECTIONS],
    options=[VpdOptions],
    is_seeded=True,
)
def find_vpd_opportunities(run: Run) -> Outputs:
    """Finds the past forecasts of opportunity, scores them, and sets their starts against the optimal patterns."""
    options, observations = run.options(VpdOptions), read_observations(run)
    validation = options.validations[0]
    sfo = over_validation(lambda fold: opportunities(observations, fold, options), observations, validation, options)
    hindcasts = hindcast(observations, DETRENDED_MODELS, validation, options)
    scores = score_opportunities(hindcasts, sfo, observations, options, run.seed("bootstrap", validation))
    lim = fit_pair(observations, observations.latest, options).detrended
    growth = optimal.optimal_growth(lim.operator, options.max_lead_months)
    projections = optimal.project(lim.state.pcs, observations.centres, growth)
    return {
        VPD_SFO: sfo,
        **dict(zip(_SFO_SKILL, scores, strict=True)),
        sfos.VPD_OPTIMAL_PROJECTIONS: projections,
        sfos.VPD_SFO_PROJECTIONS: optimal.compare_projections(projections, sfo["is_sfo"], options, run.seed("optimal")),
    }
