"""Settings of the VPD outlook."""

from models.options import Options


class OutlookOptions(Options):
    """Keys of `[vpd]` that shape the outlook."""
