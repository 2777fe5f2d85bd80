"""The VPD outlook's single months, and what explains it."""

from firehorizon.models.vpd.options import LeadOptions
from firehorizon.models.vpd.outlook.explain import monthly_forecast, seasonal_drivers, similar_years
from firehorizon.models.vpd.outlook.model import OutlookFit
from firehorizon.orchestration.assets.vpd_inputs import INPUTS, read_observations
from firehorizon.warehouse.catalog.vpd_outlook import VPD_MONTHLY_FORECAST, VPD_SEASONAL_DRIVERS, VPD_SIMILAR_YEARS
from firehorizon.warehouse.steps import Outputs, Run, step


@step(
    "vpd",
    "vpd",
    reads=INPUTS,
    writes=[VPD_MONTHLY_FORECAST, VPD_SEASONAL_DRIVERS, VPD_SIMILAR_YEARS],
    options=[LeadOptions],
)
def forecast_vpd_months(run: Run) -> Outputs:
    """Forecasts each coming month, splits the outlook by its drivers, and finds the past years most like this one."""
    options, observations = run.options(LeadOptions), read_observations(run)
    fit = OutlookFit(observations, observations.latest, options.max_lead_months)
    return {
        VPD_MONTHLY_FORECAST: monthly_forecast(fit, options),
        VPD_SEASONAL_DRIVERS: seasonal_drivers(fit),
        VPD_SIMILAR_YEARS: similar_years(fit),
    }
