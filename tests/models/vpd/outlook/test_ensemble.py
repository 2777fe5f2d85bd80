import numpy as np
import pytest
import xarray as xr

from firehorizon.models.vpd.issue import issue
from firehorizon.models.vpd.options import VpdOptions
from firehorizon.models.vpd.outlook.ensemble import ensemble
from firehorizon.models.vpd.outlook.model import outlook
from tests.models.vpd.outlook.planted import record_of, world

OPTIONS = VpdOptions(max_lead_months=9)


@pytest.fixture(scope="module")
def fitted():
    record = record_of(world(years=60, memory=0.8))
    return record, outlook(record, record.latest, OPTIONS)


def test_members_agree_with_the_published_outlook(fitted):
    record, forecast = fitted
    members, (published, _) = ensemble(*fitted, 1000, OPTIONS, 0), issue(record, forecast, OPTIONS)
    np.testing.assert_allclose(members["vpd_hpa"].mean("member"), published["vpd_hpa"], rtol=1e-3)
    for tercile in ("below", "normal", "above"):
        np.testing.assert_allclose((members["tercile"] == tercile).mean("member"), published[f"p_{tercile}"], atol=2e-3)


def test_members_have_the_planted_dependence_between_seasons_and_regions(fitted):
    vpd = ensemble(*fitted, 4000, OPTIONS, 0)["vpd_hpa"]
    ahead = np.arange(1, 7)
    errors = 0.8 ** np.abs(ahead[:, None] - ahead) - np.outer(0.8**ahead, 0.8**ahead)
    running = errors[:3, 3:].sum() / np.sqrt(errors[:3, :3].sum() * errors[3:, 3:].sum())
    found = xr.corr(vpd.sel(lead_months=3), vpd.sel(lead_months=6), "member")
    np.testing.assert_allclose(found, running, atol=0.08)
    together = xr.corr(vpd.sel(region="all"), vpd.sel(region="first"), "member")
    np.testing.assert_allclose(together, np.sqrt((1 + 1 / 24) / 2), atol=0.1)


def test_the_seed_decides_the_members(fitted):
    first, again, other = (ensemble(*fitted, 50, OPTIONS, seed) for seed in (1, 1, 2))
    assert first.identical(again)
    assert not first.equals(other)
