"""What the report's figures share: size, colours that colour-blind readers can tell apart, and maps."""

import io
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import matplotlib as mpl
import numpy as np
import polars as pl
import shapely
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import PathCollection
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.path import Path

from firehorizon.warehouse.adapter import evenly_spaced, to_dataset

BLUE, ORANGE, GREEN, GREY = "#0072B2", "#D55E00", "#009E73", "#666666"
DRY, SIGNED, AMOUNT = "BrBG_r", "RdBu_r", "YlOrBr"
NO_DATA = "#cfcfcf"
STYLE: dict[Any, Any] = {
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "text.parse_math": False,  # A region's name is text, dollar signs and all.
}
_WIDTH_IN = 4.8


@dataclass(frozen=True)
class Panel:
    """A figure and its caption. One that `illustrates` a table is also shown on that asset in Dagster."""

    caption: str
    png: bytes
    illustrates: str | None = None


def canvas(height: float, *, left: float = 0.65, bottom: float = 0.5, right: float = 0.15, top: float = 0.15) -> Axes:
    """Axes with margins in inches. Figures are narrow, so that their text can be read on a phone."""
    box = (left / _WIDTH_IN, bottom / height, 1 - (left + right) / _WIDTH_IN, 1 - (bottom + top) / height)
    return Figure(figsize=(_WIDTH_IN, height)).add_axes(box)


def finish(axes: Axes, caption: str, is_synthetic: bool, illustrates: str | None = None) -> Panel:
    figure = axes.get_figure(root=True)
    assert figure
    if is_synthetic:
        figure.text(0.005, 0.005, "Synthetic data", size=7, color=ORANGE, va="bottom")
    file = io.BytesIO()
    figure.savefig(file, format="png", dpi=130, metadata={"Software": None})
    return Panel(caption, file.getvalue(), illustrates)


def scale(axes: Axes, colours: str, norm: Normalize, label: str) -> None:
    """A colour bar along the bottom of the figure."""
    figure = axes.get_figure(root=True)
    assert figure
    height = figure.get_figheight()
    bar = figure.add_axes((0.2, 0.5 / height, 0.6, 0.1 / height))
    figure.colorbar(ScalarMappable(norm, colours), cax=bar, orientation="horizontal", label=label)


def symmetric(values: pl.Series) -> Normalize:
    reach = float(np.abs(values.to_numpy()).max()) or 1.0
    return Normalize(-reach, reach)


def map_canvas() -> Axes:
    axes = canvas(3.3, left=0.05, right=0.05, bottom=0.7, top=0.05)
    axes.set_axis_off()
    return axes


def draw_regions(axes: Axes, outlines: Iterable[str], fills: Any = "none") -> None:
    """Outlines given as WKT. The map is framed on them."""
    shapes = shapely.orient_polygons(shapely.from_wkt(list(outlines)))
    rings = [shapely.get_rings(shapely.get_parts(shape)) for shape in shapes]
    paths = [Path.make_compound_path(*(Path(shapely.get_coordinates(r), closed=True) for r in each)) for each in rings]
    axes.add_collection(PathCollection(paths, facecolors=fills, edgecolors="#333333", linewidths=0.5))
    west, south, east, north = shapely.total_bounds(shapes)
    axes.set(xlim=(west - 1, east + 1), ylim=(south - 1, north + 1), aspect=1 / np.cos(np.radians((south + north) / 2)))


def draw_cells(axes: Axes, rows: pl.DataFrame, colours: str, norm: Normalize) -> None:
    """Rows of `lat`, `lon` and `value`. Cells without data are grey."""
    grid = evenly_spaced(to_dataset(rows, ["lat", "lon"], ["value"]))
    palette = mpl.colormaps[colours].with_extremes(bad=NO_DATA)
    axes.pcolormesh(grid["lon"], grid["lat"], grid["value"], cmap=palette, norm=norm, shading="nearest")


def shorten(name: str, limit: int = 27) -> str:
    """Keep both ends, since long names of regions differ at either."""
    return name if len(name) <= limit else f"{name[: limit - 10]}…{name[-9:]}"
