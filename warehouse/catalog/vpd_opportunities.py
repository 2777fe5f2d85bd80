"""How seasonal forecasts of opportunity (SFOs) verify, and the optimal patterns behind them."""

from firehorizon.warehouse.catalog.columns import INIT_MONTH, LAT, LEAD_MONTHS, LON, REGION, REGION_SET, VPD_MODEL
from firehorizon.warehouse.catalog.schema import Column, Table, count
from firehorizon.warehouse.catalog.vpd import ACC, IS_SFO

_MODEL = VPD_MODEL.but(
    meaning="The detrended LIM, or one of its two subspaces.",
    allowed=("lim_detrended", "lim_sst_coupled", "lim_vpd_only"),
)
_SFO_STARTS = count("sfo_starts", "How many of the verified starts are SFOs.")
_ACC = (
    ACC.but(name="acc_sfo", meaning="Anomaly correlation of the SFOs; null for fewer than 10.", nullable=True),
    ACC.but(
        name="acc_other", meaning="Anomaly correlation of the other starts; null for fewer than 10.", nullable=True
    ),
)
_GAIN = tuple(
    Column(
        f"gain_{side}",
        "FLOAT",
        f"{word} bootstrap bound of `acc_sfo - acc_other`, which is significant if the bounds exclude 0. "
        "Only for `lim_detrended` at the share `sfo_top_pct`.",
        nullable=True,
    )
    for side, word in (("low", "Lower"), ("high", "Upper"))
)
VPD_SFO_SKILL = Table(
    "vpd_sfo_skill",
    "Skill of SFOs and of the other starts, per cell and then averaged over the region, in all seasons together.",
    (REGION, _MODEL, LEAD_MONTHS, Column("top_pct", "INTEGER", "Share of starts that count as SFOs.", "%", 1, 50)),
    (REGION_SET, _SFO_STARTS, *_ACC, *_GAIN),
    purpose="paper",
)
VPD_SFO_SKILL_GRID = Table(
    "vpd_sfo_skill_grid",
    "Skill in every cell during the SFOs of one region and during its other starts, at the `sfo_map_leads`.",
    (REGION.but(meaning="The region whose SFOs these are."), _MODEL, LEAD_MONTHS, LAT, LON),
    (REGION_SET, *_ACC, *_GAIN),
    may_be_empty=True,
    purpose="paper",
)
VPD_SFO_CLASSES = Table(
    "vpd_sfo_classes",
    "How often starts are SFOs, and the skill of `lim_detrended` then, by starting season and by Niño 3.4 strength.",
    (
        REGION,
        LEAD_MONTHS,
        Column("grouping", "VARCHAR", "What the starts are classed by.", allowed=("starting_season", "nino34")),
        Column(
            "start_class",
            "VARCHAR",
            "The starting season; or `neutral`, or `weak`, `moderate` or `strong` (from 0.5, 1 and 1.5 °C) with "
            "`El Niño` or `La Niña`.",
        ),
    ),
    (REGION_SET, count("starts", "Verified starts in the class."), _SFO_STARTS, *_ACC),
    "A class holds few separate events, so its correlations are rough. They are uncentred: taken about zero anomaly, "
    "not about the mean of the class.",
    purpose="paper",
)

_PATTERN = Column("pattern", "INTEGER", "1 for the leading optimal pattern (OP1), 2 for the second.", low=1, high=2)
VPD_OPTIMAL_GROWTH = Table(
    "vpd_optimal_growth",
    "The most that the detrended LIM can amplify the variance of its state.",
    (_PATTERN, Column("growth_months", "INTEGER", "The growth period.", "months", low=1)),
    (
        Column("amplification", "DOUBLE", "Final over initial variance. Below 1, nothing grows.", low=0),
        Column("is_peak", "BOOLEAN", "Whether this is the period of greatest growth, which `vpd_patterns` maps."),
    ),
    purpose="paper",
)
VPD_OPTIMAL_PROJECTIONS = Table(
    "vpd_optimal_projections",
    "How much each season resembles the optimal initial conditions.",
    (_PATTERN, INIT_MONTH),
    (Column("projection", "DOUBLE", "Dot product of the detrended state with the pattern, which has unit length."),),
    purpose="paper",
)
VPD_SFO_PROJECTIONS = Table(
    "vpd_sfo_projections",
    "The size of the projections on the optimal initial conditions, for SFO starts and others, at the `sfo_map_leads`.",
    (REGION, LEAD_MONTHS, _PATTERN, IS_SFO),
    (
        REGION_SET,
        *(
            Column(f"{name}{suffix}", "DOUBLE", f"{bound} {text} of the absolute projection.", low=0)
            for name, text in (("median", "median"), ("p95", "95th percentile"))
            for suffix, bound in (
                ("", "The"),
                ("_low", "Lower bootstrap bound of the"),
                ("_high", "Upper bootstrap bound of the"),
            )
        ),
    ),
    may_be_empty=True,
    purpose="paper",
)
