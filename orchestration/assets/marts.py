"""The mart of forecasts of opportunity."""

from firehorizon.models.vpd.options import ValidationOptions
from firehorizon.warehouse.catalog import marts
from firehorizon.warehouse.catalog.vpd import VPD_HINDCAST, VPD_SFO
from firehorizon.warehouse.steps import Outputs, Run, step


@step("vpd", "marts", reads=[VPD_SFO, VPD_HINDCAST], writes=[marts.MART_VPD_OPPORTUNITIES], options=[ValidationOptions])
def build_mart_vpd_opportunities(run: Run) -> Outputs:
    """Sets each past start's signal-to-noise ratio beside its hindcast."""
    validation = run.options(ValidationOptions).validations[0]
    return {marts.MART_VPD_OPPORTUNITIES: run.query("marts/mart_vpd_opportunities", validation=validation)}
