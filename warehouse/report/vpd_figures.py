"""The report's figures of VPD."""

import numpy as np
import polars as pl
from matplotlib.colors import Normalize, TwoSlopeNorm

from firehorizon.warehouse.adapter import to_dataset
from firehorizon.warehouse.catalog.columns import SEASONS
from firehorizon.warehouse.report import drawing as draw
from firehorizon.warehouse.report.drawing import Panel
from firehorizon.warehouse.report.tables import Tables, span


def headline_region(tables: Tables) -> str:
    """The largest group, or else the largest region."""
    return tables.sql("FROM vpd_regions WHERE is_included ORDER BY is_group DESC, area_km2 DESC, region")["region"][0]


def _land_map(tables: Tables, rows: pl.DataFrame, norm: Normalize, label: str) -> draw.Axes:
    axes = draw.map_canvas()
    draw.draw_cells(axes, rows, draw.DRY, norm)
    draw.draw_regions(axes, tables.sql("FROM vpd_regions WHERE coverage_pct > 0 AND NOT is_group")["geometry_wkt"])
    draw.scale(axes, draw.DRY, norm, label)
    return axes


def _sea_map(rows: pl.DataFrame, norm: Normalize, label: str) -> draw.Axes:
    axes = draw.canvas(3.3, left=0.5, bottom=1.0)
    # Centred on the Pacific, unless that would split a regional domain in two.
    east = rows.with_columns(pl.col("lon") % 360)
    rows = east if np.ptp(east["lon"].to_numpy()) < np.ptp(rows["lon"].to_numpy()) + 30 else rows
    draw.draw_cells(axes, rows, draw.SIGNED, norm)
    axes.xaxis.set_major_formatter(lambda lon, _: f"{lon % 360:.0f}°E" if lon % 360 <= 180 else f"{-lon % 360:.0f}°W")
    axes.yaxis.set_major_formatter(lambda lat, _: f"{abs(lat):.0f}°{'S' if lat < 0 else 'N'}")
    draw.scale(axes, draw.SIGNED, norm, label)
    return axes


def outlook_maps(tables: Tables, dryness: pl.DataFrame) -> list[Panel]:
    panels: list[Panel] = []
    for lead, first, last in dryness.select("lead_months", "first_month", "last_month").unique().sort(pl.all()).rows():
        rows = tables.sql(
            "SELECT lat, lon, 100 * p_above AS value FROM vpd_forecast_grid "
            "WHERE model = 'outlook' AND lead_months = $n",
            n=lead,
        )
        axes = _land_map(tables, rows, TwoSlopeNorm(100 / 3, 0, 100), f"Chance of drier air, {span(first, last)} (%)")
        caption = f"{span(first, last)}. Brown is a raised chance of dry air, green a lowered one; grey has no data."
        panels.append(tables.panel(axes, caption, None if panels else "mart_vpd_outlook"))
    return panels


def skill(tables: Tables, region: str) -> list[Panel]:
    rows = tables.sql("FROM mart_vpd_skill WHERE region = $region ORDER BY lead_months", region=region)
    overall, seasonal = rows.filter(season="ALL", overlaps_start=False), rows.drop_nulls("season_number")
    axes = draw.canvas(3.6)
    for column, label, colour, line in (
        ("mse_skill", "Outlook", draw.BLUE, "-"),
        ("trend_persistence_mse_skill", "Trend and persistence", draw.GREY, ":"),
        ("lim_mse_skill", "The paper's LIM", draw.ORANGE, "--"),
    ):
        axes.plot(overall["lead_months"], overall[column], line, color=colour, label=label, linewidth=2)
    axes.axhline(0, color="black", linewidth=0.6)
    axes.set(xlabel="Lead (months)", ylabel="Squared-error skill (0 is none)", xticks=overall["lead_months"][::3])
    axes.legend()
    panels = [tables.panel(axes, f"{region}, all seasons: the share of squared error that is removed.", "vpd_skill")]

    for column, label in (("acc", "the outlook"), ("lim_acc", "the paper's LIM")):
        grid = to_dataset(seasonal, ["lead_months", "season_number"], [column]).reindex(season_number=range(1, 13))
        axes, norm = draw.canvas(3.6, bottom=1.1), Normalize(-1, 1)
        axes.pcolormesh(grid["season_number"], grid["lead_months"], grid[column], cmap=draw.SIGNED, norm=norm)
        caption = f"{region}: how well {label} correlates with what happened."
        if column == "acc":
            shown = seasonal.filter(pl.col("acc_low") > 0)
            axes.scatter(shown["season_number"], shown["lead_months"], s=4, color="black")
            caption += " A dot means significantly above zero."
        axes.set_xticks(range(1, 13), SEASONS, size=8)
        axes.set(ylabel="Lead (months)", yticks=grid["lead_months"][2::3])
        draw.scale(axes, draw.SIGNED, norm, "Anomaly correlation")
        panels.append(tables.panel(axes, caption))
    return panels


def opportunities(tables: Tables, region: str) -> list[Panel]:
    starts = tables.sql("FROM vpd_sfo WHERE region = $region AND lead_months = 3 ORDER BY init_month", region=region)
    panels = []
    if starts["nino34_c"].is_not_null().any():
        axes, chosen = draw.canvas(3.0, top=0.3), starts.filter("is_sfo")
        axes.plot(starts["init_month"], starts["nino34_c"], color=draw.GREY, linewidth=0.8)
        axes.scatter(chosen["init_month"], chosen["nino34_c"], s=12, color=draw.ORANGE, zorder=3, label="Opportunity")
        axes.set(xlabel="Starting season", ylabel="Niño 3.4 (°C)")
        axes.legend(loc="lower right", bbox_to_anchor=(1, 0.97))
        panels.append(tables.panel(axes, f"{region}: when three-month forecasts were opportunities.", "vpd_sfo"))
    rows = tables.sql(
        "FROM vpd_sfo_skill WHERE region = $region AND gain_low IS NOT NULL AND lead_months > 2 ORDER BY lead_months",
        region=region,
    )
    if not rows.is_empty():
        axes = draw.canvas(3.0, left=0.75)
        axes.plot(rows["lead_months"], rows["acc_sfo"], "o-", color=draw.ORANGE, label="Opportunities")
        axes.plot(rows["lead_months"], rows["acc_other"], "s--", color=draw.GREY, label="Other starts")
        axes.axhline(0, color="black", linewidth=0.6)
        axes.set(xlabel="Lead (months)", ylabel="Anomaly correlation", xticks=rows["lead_months"][::3])
        axes.legend()
        panels.append(tables.panel(axes, f"{region}: skill of the detrended LIM, with and without an opportunity."))
    return panels


def trend(tables: Tables) -> list[Panel]:
    series = tables.sql("FROM vpd_trend ORDER BY month")
    axes = draw.canvas(3.3)
    axes.plot(series["month"], series["trend_sd"], color=draw.BLUE)
    axes.set(xlabel="Year", ylabel="Trend (standard deviations)")
    how = "the least-damped mode" if series["trend_method"][0] == "mode" else "a straight line"
    maps = tables.sql("SELECT field, lat, lon, regression AS value FROM vpd_trend_maps")
    vpd, sst = maps.filter(field="vpd"), maps.filter(field="sst")
    return [
        tables.panel(axes, f"The trend, taken as {how}.", "vpd_trend"),
        tables.panel(
            _land_map(tables, vpd, draw.symmetric(vpd["value"]), "VPD (hPa)"),
            "The change in VPD for one standard deviation of the trend.",
        ),
        tables.panel(_sea_map(sst, draw.symmetric(sst["value"]), "SST (°C)"), "The same for sea surface temperature."),
    ]


def optimal_pattern(tables: Tables) -> list[Panel]:
    maps = tables.sql("FROM vpd_patterns WHERE number = 1 AND kind IN ('optimal_initial', 'optimal_evolved')")
    peak = tables.sql("FROM vpd_optimal_growth WHERE pattern = 1 AND is_peak").row(0, named=True)
    sst, vpd = maps.filter(field="sst"), maps.filter(field="vpd", kind="optimal_evolved")
    norm, label = draw.symmetric(sst["value"]), "SST (standardised)"
    months = f"{peak['growth_months']} month" + "s" * (peak["growth_months"] > 1)
    return [
        tables.panel(_sea_map(sst.filter(kind="optimal_initial"), norm, label), "The start that grows the most."),
        tables.panel(
            _sea_map(sst.filter(kind="optimal_evolved"), norm, label),
            f"The same {months} later, with {peak['amplification']:.1f} times the variance.",
        ),
        tables.panel(
            _land_map(tables, vpd, draw.symmetric(vpd["value"]), "VPD (standardised)"),
            "The VPD that comes with it. The opposite start gives the opposite outcome.",
        ),
    ]
