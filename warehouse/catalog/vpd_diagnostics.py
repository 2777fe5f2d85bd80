"""What is inside the two linear inverse models. All but `vpd_lim_fits` describe the fit through the last December."""

from firehorizon.warehouse.catalog.columns import LAT, LON, MONTH, VALIDATION, VPD_MODEL
from firehorizon.warehouse.catalog.schema import Column, Table, count, probability

LIM = VPD_MODEL.but(meaning="The LIM with the trend, or the detrended one.", allowed=("lim", "lim_detrended"))
_FIELD_NAMES = {"sst": "SST", "soil_moisture": "soil moisture", "vpd": "VPD"}
FIELD = Column("field", "VARCHAR", "The observed field.", allowed=tuple(_FIELD_NAMES))
_TREND_METHOD = Column(
    "trend_method",
    "VARCHAR",
    "`mode` if the trend is that of the least-damped real mode; `linear` if the settings ask for a straight line, "
    "or no real mode follows time.",
    allowed=("mode", "linear"),
)

VPD_LIM_FITS = Table(
    "vpd_lim_fits",
    "The size and validity of the LIMs of each fold, and of the record through its last December.",
    (
        LIM,
        VALIDATION.but(
            meaning="The validation that the fold belongs to, or `whole_record` for the fit through the last December.",
            allowed=(*VALIDATION.allowed, "whole_record"),
        ),
        Column("first_init_month", "DATE", "The first start that this fit forecasts from."),
    ),
    (
        count("training_seasons", "Overlapping three-month seasons that the operator learned from."),
        *(count(f"{name}_eofs", f"EOFs of {text} in the state.") for name, text in _FIELD_NAMES.items()),
        *(
            Column(f"{name}_variance_pct", "DOUBLE", f"Share of {text} variance that the state keeps.", "%", 0, 100)
            for name, text in _FIELD_NAMES.items()
        ),
        count("dropped_eofs", "EOFs that were dropped to be rid of a growing or a Nyquist mode."),
        Column(
            "lag_months", "INTEGER", "The fitting lag; below the setting if no EOFs were valid at that.", "months", 1
        ),
        Column(
            "max_growth_per_month", "DOUBLE", "Largest real part of L's eigenvalues; negative if stable.", "1/month"
        ),
        Column("nyquist_ratio", "DOUBLE", "Highest frequency over the highest that the lag resolves.", low=0),
        count("negative_noise_eigenvalues", "Negative eigenvalues of Q. An exactly linear system has none."),
        Column("negative_noise_pct", "DOUBLE", "Their share of the summed size of Q's eigenvalues.", "%", 0, 100),
        Column(
            "resolved_negative_noise_pct",
            "DOUBLE",
            "The same among the modes that last half of the fitting lag or more. The others' rates are mostly noise.",
            "%",
            0,
            100,
        ),
        _TREND_METHOD,
    ),
)
VPD_TAU_TEST = Table(
    "vpd_tau_test",
    "The tau test: a linear system that is fitted at one lag predicts its covariance at every other.",
    (LIM, FIELD, Column("lag_months", "INTEGER", "The lag.", "months", low=1)),
    (
        Column("observed_autocorrelation", "DOUBLE", "Trace of the lagged covariance of the field's PCs, over C0's."),
        Column("predicted_autocorrelation", "DOUBLE", "The same for G(lag) C0."),
        Column(
            "operator_change",
            "DOUBLE",
            "Norm of the change in L when fitted at this lag, over the norm of L; null if that fit is not valid.",
            low=0,
            nullable=True,
        ),
    ),
    "Three-month means overlap at lags 1 and 2, so there the observed values are higher than any LIM predicts.",
)
VPD_MODES = Table(
    "vpd_modes",
    "The eigenmodes of L. An oscillation is two rows, with frequencies of opposite sign.",
    (LIM, Column("mode", "INTEGER", "Number of the mode, from the least damped.", low=1)),
    (
        Column("growth_per_month", "DOUBLE", "Real part of the eigenvalue.", "1/month", high=0),
        Column("frequency_rad_per_month", "DOUBLE", "Imaginary part of the eigenvalue.", "rad/month"),
        Column("e_folding_months", "DOUBLE", "Time in which the mode decays by a factor e.", "months", low=0),
        Column("period_months", "DOUBLE", "Period; null if the mode only decays.", "months", low=0, nullable=True),
        *(probability(f"{name}_share", f"Share of its squared amplitude in {t}.") for name, t in _FIELD_NAMES.items()),
        Column(
            "subspace",
            "VARCHAR",
            "`trend` or `variability` in `lim`; `sst_coupled` or `vpd_only` in `lim_detrended`.",
            allowed=("trend", "variability", "sst_coupled", "vpd_only"),
        ),
    ),
    purpose="paper",
)
_COMPONENT = Column("component", "INTEGER", "Position in the state vector, from 1.", low=1)
VPD_COMPONENTS = Table(
    "vpd_components",
    "The EOFs whose principal components make up the state. Each field is scaled to unit total variance.",
    (LIM, _COMPONENT),
    (
        FIELD,
        Column("eof", "INTEGER", "Number of the EOF within its field.", low=1),
        Column("variance_pct", "DOUBLE", "Share of the field's variance that it explains.", "%", 0, 100),
    ),
)
VPD_OPERATOR = Table(
    "vpd_operator",
    "The matrices of each LIM, entry by entry. `vpd_components` says what each component is.",
    (
        LIM,
        _COMPONENT.but(name="to_component", meaning="The row: the component that changes."),
        _COMPONENT.but(name="from_component", meaning="The column: the component that acts on it."),
    ),
    (
        Column("operator_per_month", "DOUBLE", "L, in dx/dt = Lx + noise.", "1/month"),
        Column("propagator", "DOUBLE", "G at the fitting lag, `lag_months`."),
        Column("covariance", "DOUBLE", "C0, the covariance of the state."),
        Column("noise_covariance_per_month", "DOUBLE", "Q = -(L C0 + C0 L').", "1/month"),
    ),
)
VPD_NOISE_SPECTRUM = Table(
    "vpd_noise_spectrum",
    "The eigenvalues of the noise covariance Q. A linear system has no negative ones.",
    (LIM, Column("rank", "INTEGER", "Rank of the eigenvalue, from the largest.", low=1)),
    (Column("eigenvalue_per_month", "DOUBLE", "The eigenvalue.", "1/month"),),
)
VPD_PATTERNS = Table(
    "vpd_patterns",
    "Maps of the EOFs, the modes and the optimal patterns. Of two conjugate modes, only the first is stored.",
    (
        LIM,
        Column(
            "kind",
            "VARCHAR",
            "What is mapped.",
            allowed=("eof", "mode_real", "mode_imaginary", "optimal_initial", "optimal_evolved"),
        ),
        Column("number", "INTEGER", "Number of the EOF within its field, of the mode, or of the pattern.", low=1),
        FIELD,
        LAT,
        LON,
    ),
    (Column("value", "FLOAT", "The anomaly, over the root of the field's area-mean variance."),),
    "The sign of a pattern is a convention: its negative evolves the same way.",
    purpose="paper",
)

VPD_TREND = Table(
    "vpd_trend",
    "The time series of the trend.",
    (MONTH.but(meaning="Centre month of the season."),),
    (Column("trend_sd", "DOUBLE", "The trend, about its mean.", "standard deviations"), _TREND_METHOD),
    purpose="paper",
)
_UNIT = Column("unit", "VARCHAR", "The unit of the value, which depends on the field.")
VPD_TREND_MAPS = Table(
    "vpd_trend_maps",
    "The pattern of the trend: each untruncated field regressed on `vpd_trend`.",
    (FIELD, LAT, LON),
    (Column("regression", "FLOAT", "The anomaly that goes with one standard deviation of the trend."), _UNIT),
    purpose="paper",
)
VPD_VARIANCE_MAPS = Table(
    "vpd_variance_maps",
    "Variance of the detrended state, whole and filtered to each subspace.",
    (FIELD, Column("subspace", "VARCHAR", "The modes kept.", allowed=("all", "sst_coupled", "vpd_only")), LAT, LON),
    (Column("variance", "FLOAT", "Variance of the three-month anomalies.", low=0), _UNIT),
    "The modes are not orthogonal, so the two subspaces do not add up to `all`.",
    purpose="paper",
)
