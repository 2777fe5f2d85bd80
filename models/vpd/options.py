"""Settings of the linear inverse models."""

from models.options import Options


class VpdOptions(Options):
    """Keys of `[vpd]` that shape the paper's models."""
