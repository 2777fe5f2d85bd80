from datetime import date

import numpy as np
import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

from firehorizon.warehouse.adapter import to_cells, to_dataset, to_frame, to_weights

keys = st.tuples(st.text("ab'é", max_size=2), st.dates(date(1950, 1, 1), date(2099, 1, 1)), st.integers(1, 3))


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.dictionaries(keys, st.floats(-1e6, 1e6), min_size=1, max_size=8))
def test_rows_survive_the_round_trip(values):
    frame = pl.DataFrame([(*key, v) for key, v in values.items()], ["name", "month", "lead", "value"], orient="row")
    back = to_frame(to_dataset(frame, ["month", "name", "lead"], ["value"]))
    assert sorted(back.select(frame.columns).rows()) == sorted(frame.rows())


def test_weights_line_up_with_cells_whatever_the_row_order():
    grid = pl.DataFrame({"month": [date(2000, 1, 1)] * 3, "lat": [2.0, 1, 1], "lon": [4.0, 5, 4], "v": [30, 20, 10]})
    areas = pl.DataFrame({"region": ["b", "a", "a"], "lat": [1.0, 2, 1], "lon": [5.0, 4, 4], "area_km2": [1, 3, 1]})
    field = to_cells(grid, "month", "v")
    np.testing.assert_allclose(field.weighted(to_weights(areas, field)).mean("cell").squeeze(), [25, 20])
