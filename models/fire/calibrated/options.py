"""Settings of the calibrated fire model and the fire outlook."""

from models.options import Options


class CalibratedOptions(Options):
    """Keys of `[fire]` that shape them."""
