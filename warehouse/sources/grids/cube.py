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

    @property
    def chunk(self) -> tuple[int, ...] | None:
        """The steps, rows and columns that are stored together. Reading is fastest on whole chunks."""
        sizes = self.array.encoding.get("chunksizes")
        return sizes and tuple(dict(zip(self.address, sizes, strict=True)).get(axis, 1) for axis in _ORDER)

    @cached_property
    def table(self) -> np.ndarray | None:
        """The value of every possible code of a 16-bit array. Decoding these once is far quicker than every cell."""
        if self.array.dtype.kind not in "iu" or self.array.dtype.itemsize != 2:
            return None
        return self._decoded(np.arange(2**16, dtype=np.uint16).view(self.array.dtype.newbyteorder("=")))

    def block(self, time: slice, lat: slice, lon: slice) -> np.ndarray:
        """A window as `(time, lat, lon)`: indices into `table` if there is one, or else values."""
        window = {"time": time, "lat": lat, "lon": lon}
        stored = self.array[tuple(window[a] if isinstance(a, str) else a for a in self.address)].values
        axes = [axis for axis in self.address if isinstance(axis, str)]
        stored = stored.transpose([axes.index(axis) for axis in _ORDER if axis in axes])
        stored = np.ascontiguousarray(stored if "time" in axes else stored[None], stored.dtype.newbyteorder("="))
        return self._decoded(stored).astype(np.float32, copy=False) if self.table is None else stored.view(np.uint16)

    def values(self, time: slice, lat: slice, lon: slice) -> np.ndarray:
        """A window as `(time, lat, lon)` in the file's own unit, NaN where missing."""
        block = self.block(time, lat, lon)
        return block if self.table is None else self.table.astype(np.float32)[block]

    def _decoded(self, stored: np.ndarray) -> np.ndarray:
        return decoded(xr.Variable(_ORDER[: stored.ndim], stored, self.array.attrs))
