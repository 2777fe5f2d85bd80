"""The rows behind the section on the two papers' methods."""

from typing import Any

from firehorizon.warehouse.catalog.fire_inputs import PREDICTOR_COLUMNS
from firehorizon.warehouse.report.tables import Row, Tables, grouped

_CELLS = "lat, lon, {} AS value"


def vpd_paper(tables: Tables) -> dict[str, Any]:
    """Diagnostics of the linear inverse model. Those by region are for the largest group, or else region."""
    regions = tables.rows("vpd_regions", "WHERE is_included ORDER BY is_group DESC, area_km2 DESC, region", "region")
    if not regions:
        return {}
    region = regions[0]["region"]

    def of_region(table: str, clauses: str) -> list[Row]:
        return tables.rows(table, f"WHERE region = $region AND {clauses}", region=region)

    def trend_map(field: str) -> list[Row]:
        return tables.rows("vpd_trend_maps", "WHERE field = $field", _CELLS.format("regression"), field=field)

    def pattern(kind: str, field: str) -> list[Row]:
        clauses = "WHERE number = 1 AND kind = $kind AND field = $field"
        return tables.rows("vpd_patterns", clauses, _CELLS.format("value"), kind=kind, field=field)

    return {
        "region": region,
        "skill": of_region("mart_vpd_skill", "season = 'ALL' AND NOT overlaps_start ORDER BY lead_months"),
        "seasonal_skill": of_region("mart_vpd_skill", "season <> 'ALL' ORDER BY season_number, lead_months"),
        "starts": of_region("vpd_sfo", "lead_months = 3 AND nino34_c IS NOT NULL ORDER BY init_month"),
        "opportunities": of_region("vpd_sfo_skill", "gain_low IS NOT NULL AND lead_months > 2 ORDER BY lead_months"),
        "trend": tables.rows("vpd_trend", "ORDER BY month"),
        "vpd_trend": trend_map("vpd"),
        "sst_trend": trend_map("sst"),
        "growth": tables.rows("vpd_optimal_growth", "WHERE pattern = 1 AND is_peak"),
        "sst_start": pattern("optimal_initial", "sst"),
        "sst_grown": pattern("optimal_evolved", "sst"),
        "vpd_grown": pattern("optimal_evolved", "vpd"),
    }


def fire_paper(tables: Tables) -> dict[str, Any]:
    """Diagnostics of the averaged trees."""
    first_asked = tables.rows(
        "pet_importance",
        "WHERE first_split_share > 0 QUALIFY row_number() OVER "
        "(PARTITION BY region, component ORDER BY first_split_share DESC, predictor) <= 3 "
        "ORDER BY region, first_split_share DESC, predictor",
    )
    assessment = tables.rows(
        "vlf_assessment",
        "WHERE model = 'pet_bma' QUALIFY scenario = min(scenario) OVER (PARTITION BY region) ORDER BY region",
    )
    return {
        "skill": tables.rows(
            "vlf_skill",
            "WHERE coalesce(region, 'All regions') = 'All regions' AND model <> 'climatology' "
            "AND brier_skill IS NOT NULL ORDER BY region_set, validation, event, model",
        ),
        "first_asked": grouped(first_asked, "region"),
        "assessment": grouped(assessment, "region"),
        "assessed_periods": grouped(assessment, "period"),
        "changes": tables.rows(
            "mart_fire_projection", "WHERE pet_bma_change_mean IS NOT NULL ORDER BY region_set, region, scenario"
        ),
    }


def predictor(name: str) -> str:
    """What one of the trees' predictors is, in the data dictionary's words."""
    return next(column.meaning for column in PREDICTOR_COLUMNS if column.name == name).lower().removesuffix(".")
