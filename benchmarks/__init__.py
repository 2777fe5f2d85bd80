"""Each heavy step against its best peer. A module named in `__main__.py` has `measure() -> list[Row]`."""
