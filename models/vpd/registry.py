"""Every VPD model, by its name in the tables. A model that is listed here is issued, hindcast and scored."""

from firehorizon.models.vpd.forecast import Model
from firehorizon.models.vpd.lim.models import PAPER_MODELS
from firehorizon.models.vpd.outlook.baselines import pooled_trend, trend_persistence
from firehorizon.models.vpd.outlook.model import outlook

MODELS: dict[str, Model] = {
    **PAPER_MODELS,
    "outlook": outlook,
    "pooled_trend": pooled_trend,
    "trend_persistence": trend_persistence,
}
