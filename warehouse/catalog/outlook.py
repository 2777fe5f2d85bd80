"""The mart that joins both halves."""

from firehorizon.warehouse.catalog.fire_marts import MART_FIRE_OUTLOOK
from firehorizon.warehouse.catalog.schema import Column, Table
from firehorizon.warehouse.catalog.vpd_marts import MART_VPD_MONTHLY_OUTLOOK


def _of(table: Table, names: str) -> list[Column]:
    """Columns of one half, which are null where it lacks the region or the month."""
    return [column.but(nullable=True) for column in table.pick(*names.split())]


def _change(name: str, of: str, unit: str | None = None) -> Column:
    return Column(
        name, "DOUBLE", f"`{of}` less that of the previous month's issue, for the same month.", unit, nullable=True
    )


(_VPD_RECORD,), (_FIRE_RECORD,) = (
    _of(table, "track_record") for table in (MART_VPD_MONTHLY_OUTLOOK, MART_FIRE_OUTLOOK)
)

MART_OUTLOOK = Table(
    "mart_outlook",
    "Dryness and fire in each coming month, with ranges, usual values and the change since the previous month's issue.",
    (
        Column("region_set", "VARCHAR", "The region's set; the fire half's if both halves have the region."),
        Column("region", "VARCHAR", "Name of the region, or `All regions` for the total of its set."),
        Column("valid_month", "DATE", "The single month that is forecast, as its first day."),
    ),
    (
        Column("observed_through", "DATE", "The last observed month; the earlier if the row's two halves differ."),
        Column(
            "months_ahead", "INTEGER", "Months after `observed_through`: 1 is the first unobserved.", "months", low=1
        ),
        *_of(
            MART_VPD_MONTHLY_OUTLOOK, "vpd_hpa vpd_p10_hpa vpd_p90_hpa normal_hpa departure_hpa p_below p_above leaning"
        ),
        _VPD_RECORD.but(name="vpd_track_record"),
        *_of(MART_FIRE_OUTLOOK, "p_large_fire usual_p_large_fire p_very_large_fire usual_p_very_large_fire cutoff_ha"),
        *_of(MART_FIRE_OUTLOOK, "fires_expected fires_p10 fires_p90 usual_fires"),
        *_of(MART_FIRE_OUTLOOK, "area_expected_ha area_p10_ha area_p50_ha area_p90_ha usual_area_ha"),
        Column(
            "fire_leaning",
            "VARCHAR",
            "`fires_expected` against `usual_fires`: above or below from a factor of 1.2, and well so from 1.5. "
            "`little fire` if both are under 0.05.",
            allowed=("well above usual", "above usual", "near usual", "below usual", "well below usual", "little fire"),
            nullable=True,
        ),
        _FIRE_RECORD.but(name="fire_track_record"),
        _change("vpd_change_hpa", "vpd_hpa", "hPa"),
        _change("p_above_change", "p_above"),
        _change("p_very_large_fire_change", "p_very_large_fire"),
        _change("fires_expected_change", "fires_expected"),
        Column("is_previous_replayed", "BOOLEAN", "Whether that issue was made in hindsight.", nullable=True),
        Column("is_stale", "BOOLEAN", "Whether a half in this row has stale data. `issue_status` says why."),
        Column("is_hindsight", "BOOLEAN", "Whether it is a replay, or was issued after its first month had ended."),
        *_of(MART_FIRE_OUTLOOK, "lat lon"),
    ),
    "A half's columns are null where it lacks the region or the month. Leave out `All regions` before adding up.",
    may_be_empty=True,
    purpose="decision",
)
