"""VPD forecasts, hindcasts and their skill. Every VPD model writes to these tables."""

from firehorizon.warehouse.catalog.columns import (
    INIT_MONTH,
    LAT,
    LEAD_MONTHS,
    LON,
    REGION,
    REGION_SET,
    SEASON,
    VALID_MONTH,
    VALIDATION,
    VPD_MODEL,
)
from firehorizon.warehouse.catalog.schema import Column, Table, probability

OVERLAPS_START = Column(
    "overlaps_start",
    "BOOLEAN",
    "Whether the season shares months with the starting season (leads 1 and 2), so that part of it was observed.",
)
IS_SFO = Column(
    "is_sfo",
    "BOOLEAN",
    "Whether this is a seasonal forecast of opportunity: the signal-to-noise ratio of `lim_detrended` is among the "
    "highest (15% by default) of the training starts for this region and lead.",
)
LEANING = Column(
    "leaning",
    "VARCHAR",
    "The forecast in words. A side is named if its third is the likeliest, has at least 40%, leads the other side's by "
    "10 points, and the mean lies on that side of normal.",
    allowed=("drier", "moister", "no clear lean"),
)
ACC = Column("acc", "FLOAT", "Anomaly correlation of forecast and observed VPD in the cell.", low=-1, high=1)

_ANOMALY = Column(
    "anomaly_hpa",
    "DOUBLE",
    "Forecast VPD less the model's baseline: the mean of the training years for that season, plus the trend for "
    "`lim_detrended`, `lim_sst_coupled` and `lim_vpd_only`. Positive is drier.",
    "hPa",
    -150,
    150,
)
_DECILES = (
    Column("p10_hpa", "DOUBLE", "10th percentile of the forecast anomaly.", "hPa", -200, 200),
    Column("p90_hpa", "DOUBLE", "90th percentile of the forecast anomaly.", "hPa", -200, 200),
)
_FORECAST = (
    VALID_MONTH,
    OVERLAPS_START,
    _ANOMALY,
    Column("vpd_hpa", "DOUBLE", "Forecast VPD: baseline plus anomaly, and never below zero.", "hPa", 0, 200),
    Column("baseline_hpa", "DOUBLE", "What the model's anomalies are measured from.", "hPa", -50, 200),
    Column("normal_hpa", "DOUBLE", "Mean VPD of the season in the base period, for every model alike.", "hPa", 0, 150),
    *_DECILES,
    probability("p_below", "Probability of VPD in the lowest third of the base period: moister air than normal."),
    probability("p_normal", "Probability of VPD in the middle third of the base period."),
    probability("p_above", "Probability of VPD in the highest third of the base period: drier air than normal."),
)
_COMPARE = (
    "Compare models by `vpd_hpa` or `vpd_hpa - normal_hpa`: their anomalies have different baselines. The base period "
    "is `tercile_base_years` (1991-2020), or the nearest that the record has."
)
VPD_FORECAST = Table(
    "vpd_forecast",
    "Regional three-month mean VPD, forecast from the latest season that every input covers.",
    (VPD_MODEL, REGION, LEAD_MONTHS),
    (REGION_SET, INIT_MONTH, *_FORECAST, LEANING, IS_SFO),
    _COMPARE,
    purpose="decision",
)
VPD_FORECAST_GRID = Table(
    "vpd_forecast_grid",
    "The forecast of `vpd_forecast` in each grid cell.",
    (VPD_MODEL, LEAD_MONTHS, LAT, LON),
    (INIT_MONTH, *_FORECAST),
    _COMPARE,
    purpose="decision",
)

_DETRENDED = (
    "`lim_detrended`, `lim_sst_coupled` and `lim_vpd_only` are verified against detrended anomalies, so their skill "
    "is not comparable with the other models'. `paper` lets the held-out years shape all but the operator."
)
VPD_HINDCAST = Table(
    "vpd_hindcast",
    "Regional forecasts of past seasons, beside what was observed.",
    (VPD_MODEL, VALIDATION, REGION, INIT_MONTH, LEAD_MONTHS),
    (
        REGION_SET,
        VALID_MONTH,
        OVERLAPS_START,
        _ANOMALY.but(type="FLOAT"),
        _ANOMALY.but(name="observed_anomaly_hpa", type="FLOAT", meaning="Observed VPD less the same baseline."),
        *(column.but(type="FLOAT") for column in _DECILES),
    ),
    f"Each fold has its own baseline, so one season's observed anomaly can differ between starts. {_DETRENDED}",
)

_ERRORS = (
    Column("rmse_normalized", "FLOAT", "Root mean squared error over the observed standard deviation.", low=0),
    Column("mse_skill", "FLOAT", "1 less the ratio of squared error to that of the baseline. 0 is no skill.", high=1),
)
_ACC_BOUND = (
    "bound (95% by default) of `acc`, from resampling whole years. Single seasons have it only in the first of the "
    "`validations` and in `cross_validated`, or in `real_time` if that is not run."
)
VPD_SKILL = Table(
    "vpd_skill",
    "Skill of the hindcasts over each region's cells, weighted by area. A season in which no cell varies has no row.",
    (VPD_MODEL, VALIDATION, REGION, SEASON, LEAD_MONTHS),
    (
        REGION_SET,
        OVERLAPS_START,
        ACC.but(meaning="Anomaly correlation of forecast and observed VPD in each cell, averaged over the region."),
        ACC.but(name="acc_low", meaning=f"Lower {_ACC_BOUND}", nullable=True),
        ACC.but(name="acc_high", meaning=f"Upper {_ACC_BOUND}", nullable=True),
        *_ERRORS,
        _ERRORS[1].but(name="mse_skill_low", meaning="Lower bound of `mse_skill`, from the same resamples."),
        _ERRORS[1].but(name="mse_skill_high", meaning="Upper bound of `mse_skill`, from the same resamples."),
    ),
    _DETRENDED,
    purpose="paper",
)
VPD_SKILL_GRID = Table(
    "vpd_skill_grid",
    "Skill in each cell, for the first of the `validations`. A cell has no row for a season in which it is constant.",
    (VPD_MODEL, VALIDATION, SEASON, LEAD_MONTHS, LAT, LON),
    (
        OVERLAPS_START,
        ACC,
        Column("is_significant", "BOOLEAN", "Whether the lower bootstrap bound of `acc` is above zero."),
        *_ERRORS,
    ),
    f"Cells are tested one by one, so a few pass by chance. {_DETRENDED}",
    purpose="paper",
)

VPD_SFO = Table(
    "vpd_sfo",
    "How confident `lim_detrended` was in each of its hindcasts, for the first of the `validations`.",
    (REGION, INIT_MONTH, LEAD_MONTHS),
    (
        REGION_SET,
        VALID_MONTH,
        OVERLAPS_START,
        Column("signal_to_noise", "FLOAT", "S²: squared forecast over error variance, in the region's cells.", low=0),
        Column("expected_skill", "FLOAT", "The correlation that S² implies, were the model perfect.", low=0, high=1),
        Column("stronger_starts_pct", "FLOAT", "Share of the training starts with a higher S².", "%", 0, 100),
        IS_SFO,
        Column(
            "nino34_c",
            "FLOAT",
            "Niño 3.4 anomaly of the starting season; null if the SST grid covers under half of that box.",
            "°C",
            -10,
            10,
            nullable=True,
        ),
    ),
    "`expected_skill` ignores what the EOFs leave out and the error of the fit, so real skill is lower.",
    purpose="paper",
)
