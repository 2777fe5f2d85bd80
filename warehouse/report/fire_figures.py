"""The report's figures of fire."""

from collections.abc import Sequence

import matplotlib as mpl
import numpy as np
import polars as pl
from matplotlib.colors import Normalize

from firehorizon.warehouse.adapter import to_dataset
from firehorizon.warehouse.report import drawing as draw
from firehorizon.warehouse.report.drawing import Panel
from firehorizon.warehouse.report.tables import Tables, span

_MOST_ROWS = 40
_COMPONENTS = {"large_fire": "a large fire", "very_large_given_large": "a large-fire month turning very large"}
_PREDICTORS = {"huss_g_per_kg": "humidity", "wind_m_per_s": "wind", "wind_max_m_per_s": "peak wind"}


def _rows_of(regions: Sequence[str], *, bottom: float = 0.55, top: float = 0.15) -> draw.Axes:
    """Axes with one row a region, from the top."""
    axes = draw.canvas(bottom + top + 0.3 * len(regions) + 0.3, left=1.8, bottom=bottom, top=top)
    axes.set_yticks(range(len(regions)), [draw.shorten(name) for name in regions], size=8)
    axes.set_ylim(len(regions) - 0.5, -0.5)
    return axes


def _cut(count: int) -> str:
    return f" The first {_MOST_ROWS} of {count} regions." if count > _MOST_ROWS else ""


def odds_maps(tables: Tables, odds: pl.DataFrame) -> list[Panel]:
    regions = tables.sql("SELECT region, region_set, geometry_wkt FROM fire_regions WHERE coverage_pct > 0")
    norm = Normalize(0, max(100 * odds["p_very_large_fire"].to_numpy().max(), 10))
    palette = mpl.colormaps[draw.AMOUNT].with_extremes(bad=draw.NO_DATA)
    panels: list[Panel] = []
    for (region_set, _), block in odds.group_by("region_set", "block", maintain_order=True):
        rows = regions.filter(region_set=region_set).join(block, on="region", how="left")
        axes, months = draw.map_canvas(), span(block["first_month"][0], block["last_month"][0])
        draw.draw_regions(axes, rows["geometry_wkt"], palette(norm(100 * rows["p_very_large_fire"].to_numpy())))
        draw.scale(axes, draw.AMOUNT, norm, f"Monthly chance, {months} (%)")
        caption = f"{months}: the chance of a very large fire in an average month. Grey is not modelled."
        panels.append(tables.panel(axes, caption, None if panels else "mart_fire_outlook"))
    return panels


def projections(tables: Tables, projection: pl.DataFrame) -> list[Panel]:
    order = projection.sort("change_mean", "region", descending=True)["region"].unique(maintain_order=True)
    shown = order.head(_MOST_ROWS).to_list()
    ends = projection.select(pl.col("^.*member_change_.*$")).to_numpy()
    low, high = min(np.nanmin(ends), 0), np.nanmax(ends)
    scenarios = sorted(projection["scenario"].unique())
    panels = []
    for scenario in scenarios:
        rows = pl.DataFrame({"region": shown}).join(
            projection.filter(scenario=scenario), on="region", how="left", maintain_order="left"
        )
        axes = _rows_of(shown, top=0.35)
        for prefix, label, colour, marker, shift in (
            ("", "Calibrated", draw.BLUE, "o", -0.16),
            ("pet_bma_", "The paper's method", draw.ORANGE, "D", 0.16),
        ):
            y = np.arange(len(shown)) + shift
            axes.hlines(y, rows[f"{prefix}member_change_low"], rows[f"{prefix}member_change_high"], colour)
            axes.scatter(rows[f"{prefix}change_mean"], y, s=16, color=colour, marker=marker, label=label)
        axes.axvline(0, color="black", linewidth=0.6)
        axes.set(xlabel=f"Change in months a decade, {scenario}", xlim=(low - 1, high + 1))
        axes.legend(loc="lower right", bbox_to_anchor=(1.03, 1), ncols=2, fontsize=9, borderaxespad=0, handletextpad=0)
        caption = f"{scenario}: the mean change, and the range of 95% of the ensemble's members.{_cut(len(order))}"
        panels.append(tables.panel(axes, caption, "vlf_projection" if scenario == scenarios[-1] else None))
    return panels


def importance(tables: Tables) -> list[Panel]:
    panels = []
    for component, event in _COMPONENTS.items():
        rows = tables.sql("FROM pet_importance WHERE component = $component", component=component)
        shares = to_dataset(rows, ["region", "predictor"], ["first_split_share"])["first_split_share"]
        axes, norm = _rows_of(shares["region"].values[:_MOST_ROWS].tolist(), bottom=1.6), Normalize(0, 100)
        axes.imshow(100 * shares[:_MOST_ROWS], cmap="Blues", norm=norm, aspect="auto")
        names = [_PREDICTORS.get(name, name) for name in map(str, shares["predictor"].values)]
        axes.set_xticks(range(len(names)), names, rotation=90, size=8)
        draw.scale(axes, "Blues", norm, "Trees that test it first (%)")
        panels.append(tables.panel(axes, f"What the trees ask first, for {event}.{_cut(len(shares))}"))
    return panels


def assessment(tables: Tables) -> list[Panel]:
    rows = tables.sql(
        "FROM vlf_assessment WHERE model = 'pet_bma' "
        "QUALIFY scenario = min(scenario) OVER (PARTITION BY region) ORDER BY region"
    )
    panels = []
    for period in ("tuning", "training", "testing"):
        if (found := rows.filter(period=period)).is_empty():
            continue
        shown = found.head(_MOST_ROWS)
        axes, y = _rows_of(shown["region"].to_list()), np.arange(len(shown))
        axes.hlines(y, shown["simulated_low"], shown["simulated_high"], "#b8cfe0", linewidth=7, capstyle="round")
        for is_covered, colour, marker in ((True, draw.BLUE, "o"), (False, draw.ORANGE, "X")):
            mask = (shown["is_covered"] == is_covered).to_numpy()
            axes.scatter(shown["observed"].to_numpy()[mask], y[mask], color=colour, marker=marker, zorder=3)
        axes.set(xlabel=f"Very-large-fire months, {period} years")
        axes.locator_params(axis="x", integer=True)
        caption = f"The {period} years: {found['is_covered'].sum()} of {len(found)} counts fall inside the bar."
        panels.append(tables.panel(axes, caption + _cut(len(found))))
    return panels
