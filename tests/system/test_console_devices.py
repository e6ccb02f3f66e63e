"""What other makers' devices bring to the screen: long names and unusual sensors."""

import json

import pytest
from console_site import STILL, discovered_site
from trees import CHASSIS, SYSTEM, server

ALL_LIVE = r"\b(\d+) of \1 BMCs live"


@pytest.fixture
def servers(tmp_path):
    with discovered_site(tmp_path, "--servers", 2) as site:
        yield site


def test_long_names_keep_the_end_that_tells_them_apart(servers):
    for number in (1, 2):
        servers.run("rename", f"n00{number}", f"frankfurt-hall2-row14-compute-blade{number}")
    with servers.console(*STILL) as terminal:
        terminal.wait_for("-blade1 ", "-blade2 ")
        terminal.type("3")
        terminal.wait_for("MARGIN", "-blade1 ", "-blade2 ")


def test_the_bars_of_a_rack_start_in_one_column(servers):
    servers.run("rename", "n002", "a-longer-name")
    with servers.console(*STILL) as terminal:
        terminal.wait_for_pattern(ALL_LIVE)
        terminal.type("2")
        lines = terminal.wait_for("unplaced").splitlines()
    assert lines[2].index("▇") == lines[3].index("▇")


def test_the_margin_of_a_frequency_is_a_share_of_its_band(tmp_path):
    tree = server(PowerState="On")
    limits = {"LowerCaution": {"Reading": 59.5}, "UpperCaution": {"Reading": 60.5}}
    mains = {"Reading": 60.1, "ReadingType": "Frequency", "ReadingUnits": "Hz"}
    tree.member(CHASSIS, "Sensors", "mains", Name="Mains", Thresholds=limits, **mains)
    (tmp_path / "tree.json").write_text(json.dumps(tree))
    with (
        discovered_site(tmp_path, "--replay", tmp_path / "tree.json") as site,
        site.console(*STILL) as terminal,
    ):
        terminal.type("3")
        assert " 80% " in terminal.wait_for("60.1 Hz")


def test_a_failed_component_that_no_sensor_shows_is_named(tmp_path):
    tree = server(Status={"State": "Enabled", "HealthRollup": "Warning"})
    failed = {"State": "Enabled", "Health": "Critical"}
    tree.member(SYSTEM, "Memory", "DIMM7", CapacityMiB=65536, Status=failed)
    (tmp_path / "tree.json").write_text(json.dumps(tree))
    with (
        discovered_site(tmp_path, "--replay", tmp_path / "tree.json") as site,
        site.console(*STILL) as terminal,
    ):
        terminal.wait_for("DIMM7: critical")
        terminal.type("\r")
        terminal.wait_for("│ DIMM7: critical")
