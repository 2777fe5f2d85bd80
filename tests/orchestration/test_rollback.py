"""No rollback or clean-up loses an archived row, and no input goes missing in silence."""

import shutil

import pytest
import xarray as xr

from firehorizon.warehouse.release.folder import Folder
from tests.demo_runs import atmosphere, edited, run, whole_release
from tests.support import firehorizon

ARCHIVES = ("vpd_forecast_archive", "vpd_monthly_archive", "vlf_outlook_archive")


def archives(warehouse):
    return [warehouse.sql(f"FROM {name}").rows() for name in ARCHIVES]


def test_no_rollback_or_clean_up_loses_an_archived_row(demo, demo_copy):
    folder, path = Folder(demo_copy.out), atmosphere(demo_copy)
    first = whole_release(demo_copy)
    air = xr.load_dataset(path)
    air["air"][-1] += 1
    air.to_netcdf(path)
    run(demo_copy)
    second, everything = whole_release(demo_copy), archives(demo_copy)
    assert set(demo_copy.sql("FROM vpd_forecast_archive")["issue"]) == {1, 2}

    assert "000001" in firehorizon("rollback", "7", "--out", demo_copy.out, fails=True).stderr
    firehorizon("rollback", "--out", demo_copy.out)
    assert whole_release(demo_copy).run_id == first.run_id
    assert demo_copy.sql("FROM mart_outlook").equals(demo.sql("FROM mart_outlook"))
    assert archives(demo_copy) == everything

    # By hand: the link is moved, and the newer releases and every cache of the archives are deleted.
    folder.latest.unlink()
    folder.latest.symlink_to(first.name)
    for home in folder.history()[1:]:
        shutil.rmtree(home)
    for cached in folder.work.glob("steps/*_archive.*"):
        cached.unlink()
    run(demo_copy, edited(demo_copy, lambda text: f"keep_releases = 1\n{text}"))
    assert archives(demo_copy) == everything and whole_release(demo_copy).fingerprint == second.fingerprint
    assert len(folder.history()) == 1


def test_a_file_gone_from_a_wildcard_stops_the_run_and_a_renamed_one_does_not(demo_copy):
    before = whole_release(demo_copy)
    wind = next(demo_copy.settings.parent.glob("fire/*_met_vs.nc"))
    renamed = wind.rename(wind.with_stem("synthetic_met_wind"))
    assert "gone since" not in run(demo_copy).stdout
    after = whole_release(demo_copy)
    renamed.unlink()
    error = run(demo_copy, fails=True).stderr
    assert renamed.name in error and "--accept-gone-inputs" in error
    assert whole_release(demo_copy) == after != before


@pytest.mark.parametrize("out", ["s3://bucket/x", "postgresql://me:secret@localhost/db"])
def test_an_address_is_no_output_folder(tmp_path, out):
    error = firehorizon("demo", "--out", out, cwd=tmp_path, fails=True).stderr
    assert "firehorizon export" in error and "secret" not in error and not list(tmp_path.iterdir())
