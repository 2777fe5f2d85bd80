"""The marts: each is the query of its name in `sql/marts/`."""

from firehorizon.models.vpd.options import ValidationOptions
from firehorizon.warehouse.catalog import marts
from firehorizon.warehouse.catalog.fire import VLF_PROJECTION
from firehorizon.warehouse.catalog.fire_inputs import FIRE_REGION_SUMMARY
from firehorizon.warehouse.catalog.fire_outlook import VLF_SKILL
from firehorizon.warehouse.catalog.schema import Table
from firehorizon.warehouse.catalog.staged import FIRE_REGIONS
from firehorizon.warehouse.catalog.vpd import VPD_HINDCAST, VPD_SFO
from firehorizon.warehouse.steps import Half, Outputs, Run, Step, step


def _mart(half: Half, table: Table, *reads: Table, **parameters: object) -> Step:
    def select(run: Run) -> Outputs:
        return {table: run.query(f"marts/{table.name}", **parameters)}

    return Step(f"build_{table.name}", table.meaning, select, half, "marts", reads, (table,))


@step("vpd", "marts", reads=[VPD_SFO, VPD_HINDCAST], writes=[marts.MART_VPD_OPPORTUNITIES], options=[ValidationOptions])
def build_mart_vpd_opportunities(run: Run) -> Outputs:
    """Sets each past start's signal-to-noise ratio beside its hindcast."""
    validation = run.options(ValidationOptions).validations[0]
    return {marts.MART_VPD_OPPORTUNITIES: run.query("marts/mart_vpd_opportunities", validation=validation)}


STEPS = [
    _mart("fire", marts.MART_FIRE_PROJECTION, VLF_PROJECTION, VLF_SKILL, FIRE_REGION_SUMMARY, FIRE_REGIONS),
]
