"""Compressed NetCDF-4 chunks, read raw and inflated by libdeflate on any thread.

The netCDF library inflates with zlib, which is slower, and under the lock that it needs.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import deflate
import h5py
import numpy as np

_FILTERS = ([h5py.h5z.FILTER_DEFLATE], [h5py.h5z.FILTER_SHUFFLE, h5py.h5z.FILTER_DEFLATE])
_LEAST_CHUNK_BYTES = 16_384


@dataclass(frozen=True)
class Chunks:
    dataset: h5py.h5d.DatasetID
    shape: tuple[int, ...]
    dtype: np.dtype
    is_shuffled: bool

    def read(self, index: tuple[slice, ...]) -> np.ndarray | None:
        """A window of the array, or None if a chunk of it is unwritten or stored some other way."""
        window = np.empty([part.stop - part.start for part in index], self.dtype)
        starts = [range(p.start // size * size, p.stop, size) for p, size in zip(index, self.shape, strict=True)]
        for corner in itertools.product(*starts):
            if (chunk := self._chunk(corner)) is None:
                return None
            source = tuple(slice(max(p.start - at, 0), p.stop - at) for p, at in zip(index, corner, strict=True))
            part = chunk[source]
            if part.shape == window.shape:
                return part
            offsets = [max(at - p.start, 0) for p, at in zip(index, corner, strict=True)]
            window[tuple(slice(at, at + size) for at, size in zip(offsets, part.shape, strict=True))] = part
        return window

    def _chunk(self, corner: tuple[int, ...]) -> np.ndarray | None:
        try:
            skipped_filters, packed = self.dataset.read_direct_chunk(corner)
            data = deflate.zlib_decompress(packed, math.prod(self.shape) * self.dtype.itemsize)
        except (RuntimeError, OSError, ValueError, deflate.DeflateError):
            return None
        if skipped_filters:
            return None
        if not self.is_shuffled:
            return np.frombuffer(data, self.dtype).reshape(self.shape)
        *lower, highest = np.frombuffer(data, np.uint8).reshape(self.dtype.itemsize, -1)
        words = highest.astype(f"<u{self.dtype.itemsize}")
        for plane in reversed(lower):
            words <<= 8
            words |= plane
        return words.view(self.dtype).reshape(self.shape)


@contextmanager
def opened(path: Path, name: str) -> Iterator[Chunks | None]:
    """The variable's chunks, if reading them directly is possible and worth it."""
    with h5py.File(path, "r", locking=False) as file:
        array = file.get(name)
        if array is None or not array.chunks or math.prod(array.chunks) * array.dtype.itemsize < _LEAST_CHUNK_BYTES:
            yield None
            return
        plist = array.id.get_create_plist()
        filters = [plist.get_filter(i)[0] for i in range(plist.get_nfilters())]
        yield Chunks(array.id, array.chunks, array.dtype, array.shuffle) if filters in _FILTERS else None
