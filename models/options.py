"""The base of every group of settings. Modules of options import nothing heavy, so the command line starts fast."""

from pydantic import BaseModel, ConfigDict


class Options(BaseModel):
    """Keys of the settings file that belong together. Each field has a `description`, which the docs show."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)
