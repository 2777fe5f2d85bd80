"""Settings of the VPD outlook."""

from pydantic import Field

from firehorizon.models.options import Options


class OutlookOptions(Options):
    """Keys of `[vpd]` that shape the outlook."""

    ensemble_members: int = Field(500, ge=10, le=20_000, description="Members of `vpd_outlook_ensemble`.")
