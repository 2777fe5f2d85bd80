"""How far gridMET can be thinned for some regions. docs/sources.md has the errors that thinning causes."""

import math
from collections.abc import Sequence

import shapely

from firehorizon.warehouse.sources.download.options import PublicSource
from firehorizon.warehouse.sources.download.providers import (
    GRIDMET_BOX,
    GRIDMET_CELLS_PER_DEGREE,
    NATIONAL_STRIDE,
    cells,
)

FEWEST_CELLS = 4
"""With fewer, a mountain region's mean temperature is often over 2 °C off."""
_STRIDES = (1, 2, 3, 4, 6, 8, NATIONAL_STRIDE)
_MARGIN_DEGREES = 0.5


def fit_to(wanted: PublicSource, regions: Sequence[shapely.Geometry]) -> PublicSource:
    """The source with a box around the regions, and the finest stride that costs no more than the national download.

    A finer one is taken, whatever it costs, where the smallest region needs it.
    """
    covered = shapely.box(*GRIDMET_BOX)
    inside = [shape for shape in regions if covered.contains(shape.centroid)]
    if not inside:
        return wanted.model_copy(update={"stride": NATIONAL_STRIDE})
    around = shapely.box(*shapely.total_bounds(inside)).buffer(_MARGIN_DEGREES, join_style="mitre")
    west, south, east, north = around.bounds
    # Whole degrees, so that a redrawn border seldom asks for the record again.
    box = shapely.box(math.floor(west), math.floor(south), math.ceil(east), math.ceil(north)).intersection(covered)
    box = covered if box.area > covered.area / 2 else box
    affordable = next(n for n in _STRIDES if cells(box.bounds, n) <= cells(covered.bounds, NATIONAL_STRIDE))
    smallest = shapely.area(inside).min() * GRIDMET_CELLS_PER_DEGREE**2
    needed = max((n for n in _STRIDES if smallest / n**2 >= FEWEST_CELLS), default=1)
    return wanted.model_copy(update={"stride": min(affordable, needed), "box": None if box is covered else box.bounds})
