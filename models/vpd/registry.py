"""Every VPD model, by its name in the tables. A model that is listed here is issued, hindcast and scored."""

from firehorizon.models.vpd.forecast import Model
from firehorizon.models.vpd.lim.models import PAPER_MODELS
from firehorizon.models.vpd.outlook.model import outlook, trend_persistence

MODELS: dict[str, Model] = {
    **PAPER_MODELS,
    "outlook": outlook,
    "trend_persistence": trend_persistence,
}
