import pytest

from firehorizon.models.errors import InputError
from firehorizon.orchestration.settings import load

VPD = '[vpd]\nsst = "s.nc"\natmosphere = ["a.nc", "b*.nc"]\nregions = { path = "r.zip", name = "N" }\n'


def test_paths_are_relative_to_the_file(tmp_path):
    (tmp_path / "s.toml").write_text("\ufeff" + VPD, encoding="utf-8")
    vpd = load(tmp_path / "s.toml").vpd
    assert vpd.atmosphere == (str(tmp_path / "a.nc"), str(tmp_path / "b*.nc"))
    assert vpd.regions[0].path == str(tmp_path / "r.zip")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (VPD + 'soil_moistur = "x"', r"unknown setting `vpd.soil_moistur` \(did you mean `soil_moisture`"),
        (VPD + "seed = 1", "`vpd.seed`: that key belongs in another section"),
        ("colour = 1\n" + VPD, "unknown setting `colour`"),
        (VPD.replace('sst = "s.nc"\n', ""), "`vpd.sst` is missing"),
        (VPD.replace('"s.nc"', "3"), "`vpd.sst`"),
        ("seed = -1\n" + VPD, "`seed`"),
        ("seed = 1", "nothing to build"),
        ("[vpd", "TOML"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, text, message):
    (tmp_path / "s.toml").write_text(text)
    with pytest.raises(InputError, match=f"s.toml: .*{message}"):
        load(tmp_path / "s.toml")
