"""The outlook on ordinary arrays."""

from firehorizon.models.vpd.api import MapModel
from firehorizon.models.vpd.outlook.model import outlook


class VPDOutlook(MapModel):
    """The calibrated outlook of three-month mean VPD: `VPDOutlook().fit(vpd, sst, soil_moisture).predict()`."""

    model = outlook
