"""Windows of a stored array, and the values that xarray decodes them to."""

import warnings
from dataclasses import dataclass
from functools import cached_property

import netCDF4
import numpy as np
import xarray as xr

_ORDER = ("time", "lat", "lon")


def decoded(stored: xr.Variable) -> np.ndarray:
    """Stored numbers as floats: unpacked by CF's conventions, and NaN where missing or never written."""
    attrs = {name: stored.attrs[name] for name in ("_FillValue", "missing_value", "_Unsigned") if name in stored.attrs}
    attrs |= {name: float(stored.attrs[name]) for name in ("scale_factor", "add_offset") if name in stored.attrs}
    if "missing_value" in attrs:  # Files give it in other types than the array's, where it would match nothing.
        marks = np.asarray(attrs["missing_value"], float)
        is_unsigned = stored.dtype.kind == "u" or str(attrs.get("_Unsigned")).lower() == "true"
        marks = marks % 256**stored.dtype.itemsize if is_unsigned else marks
        attrs["missing_value"] = marks.astype(stored.dtype) if stored.dtype.kind == "f" else marks
    if stored.dtype.kind in "iuf" and stored.dtype.itemsize > 1:
        attrs.setdefault("_FillValue", stored.dtype.type(netCDF4.default_fillvals.get(stored.dtype.str[1:], np.nan)))
    with warnings.catch_warnings(action="ignore", category=xr.SerializationWarning):  # of two marks for missing values
        values = xr.decode_cf(xr.Dataset({"values": (stored.dims, stored.values, attrs)}))["values"].values
    return values if values.dtype.kind == "f" else values.astype(float)


@dataclass(frozen=True)
class Cube:
    """An open array. `address` has `time`, `lat`, `lon` or an index for each of its dimensions."""

    array: xr.Variable
    address: tuple[int | str, ...]
    is_reversed: bool = False
    """Whether the array holds the latest step first. Windows are always counted from the earliest."""
    flags: tuple[float, ...] = ()
    """Values that mark a cell, as under ice, and measure nothing."""

    @property
    def chunk(self) -> tuple[int, ...] | None:
        """The steps, rows and columns that are stored together. Reading is fastest on whole chunks."""
        sizes = self.array.encoding.get("chunksizes") or self.array.encoding.get("chunks")
        return sizes and tuple(dict(zip(self.address, sizes, strict=True)).get(axis, 1) for axis in _ORDER)

    @cached_property
    def table(self) -> np.ndarray | None:
        """The value of every possible code of a 16-bit array. Decoding these once is far quicker than every cell."""
        if self.array.dtype.kind not in "iu" or self.array.dtype.itemsize != 2:
            return None
        return self._decoded(np.arange(2**16, dtype=np.uint16).view(self.array.dtype.newbyteorder("=")))

    def block(self, time: slice, lat: slice, lon: slice) -> np.ndarray:
        """A window as `(time, lat, lon)`: indices into `table` if there is one, or else values."""
        stored = self._stored(time, lat, lon)
        return self._decoded(stored).astype(np.float32, copy=False) if self.table is None else stored.view(np.uint16)

    def values(self, time: slice, lat: slice, lon: slice) -> np.ndarray:
        """A window as `(time, lat, lon)` in the file's own unit, NaN where missing."""
        block = self.block(time, lat, lon)
        return block if self.table is None else self.table.astype(np.float32)[block]

    def _stored(self, time: slice, lat: slice, lon: slice) -> np.ndarray:
        if self.is_reversed:
            steps = self.array.shape[self.address.index("time")]
            time = slice(steps - time.stop, steps - time.start)
        window = {"time": time, "lat": lat, "lon": lon}
        stored = self.array[tuple(window[a] if isinstance(a, str) else a for a in self.address)].values
        axes = [axis for axis in self.address if isinstance(axis, str)]
        stored = stored.transpose([axes.index(axis) for axis in _ORDER if axis in axes])
        stored = stored[:: -1 if self.is_reversed else 1] if "time" in axes else stored[None]
        return np.ascontiguousarray(stored, stored.dtype.newbyteorder("="))

    def _decoded(self, stored: np.ndarray) -> np.ndarray:
        values = decoded(xr.Variable(_ORDER[: stored.ndim], stored, self.array.attrs))
        if self._valid_range:
            values = np.where((values < self._valid_range[0]) | (values > self._valid_range[1]), np.nan, values)
        return np.where(np.isin(values, self.flags), np.nan, values) if self.flags else values

    @cached_property
    def _valid_range(self) -> tuple[float, float] | None:
        """CF's range of valid values, unpacked. xarray leaves it to its users.

        A range outlives a change of units, and then excludes the field itself, not just flags and odd cells.
        The first map shows such a range, which is not applied.
        """
        attrs = self.array.attrs
        stated = attrs.get("valid_range", (attrs.get("valid_min"), attrs.get("valid_max")))
        if np.shape(stated) != (2,) or all(end is None or isinstance(end, str) for end in stated):
            return None
        scale, offset = float(attrs.get("scale_factor", 1)), float(attrs.get("add_offset", 0))
        ends = []
        for end, sign in zip(stated, (-1, 1), strict=True):
            if isinstance(end, int | np.integer):  # CF gives it packed; NOAA's PSL unpacked, as floats
                end = (int(end) + sign / 2) * scale + offset
            ends.append(sign * np.inf if end is None else float(end) + sign * 1e-5 * abs(float(end)))
        low, high = ends
        first = decoded(xr.Variable(_ORDER, self._stored(slice(0, 1), slice(None), slice(None)), attrs))
        first = first[np.isfinite(first)]
        outside = first[(first < low) | (first > high)]
        is_stale = 0 < len(outside) == len(first) or len(np.unique(outside)) > max(10, len(first) / 20)
        return None if is_stale else (low, high)
