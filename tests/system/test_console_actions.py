"""Changes made from the console, and what it shows when BMCs or the database are in trouble."""

import sqlite3
from contextlib import closing

import pytest
from console_site import BRISK, STILL, ConsoleSite, discovered_site
from simulator import Simulator

LIVE = "3 of 3 BMCs live"


@pytest.fixture
def site(tmp_path):
    with discovered_site(tmp_path, "--servers", 3) as site:
        yield site


def test_power_shows_its_plan_and_defaults_to_no(site):
    with site.console(*STILL) as terminal:
        terminal.wait_for(LIVE)
        terminal.type("  p")
        terminal.wait_for("power for 2 marked nodes", "n[001-002]")
        terminal.type("f")
        terminal.expect_screen("plan-80x24")
        terminal.type("\r")
        terminal.wait_for("nothing was changed")
        assert not site.resets_of("n001")

        terminal.type("pf")
        terminal.wait_for("power off 2 nodes?")
        terminal.type("y")
        terminal.wait_for_pattern(r"(?s)n001 .*✓ done")
        terminal.wait_for("power off n[001-002]: done")
        terminal.press("Escape")
        terminal.wait_for_pattern(r"n001 +○ off.*\n.*n002 +○ off.*\n.*n003 +● on")
        terminal.type("6")
        terminal.wait_for_pattern(r"n002 +power off +✓ done")
    assert [site.power_of(f"n00{n}") for n in (1, 2, 3)] == ["Off", "Off", "On"]


def test_identify_shows_its_plan_and_acts_on_the_marks_or_the_cursor(site):
    with site.console(*STILL) as terminal:
        terminal.wait_for(LIVE, "A more")
        terminal.type("  A")
        terminal.wait_for("actions for 2 marked nodes", "identify status  ask")
        terminal.type("i")
        terminal.wait_for("identify on 2 nodes?", "light off -> on")
        terminal.type("y")
        terminal.wait_for("identify on n[001-002]: done")
        terminal.type("1ugAo")
        terminal.wait_for("identify off 1 node?")
        terminal.type("y")
        terminal.wait_for("identify off n001: done")
        terminal.type("1aAs")
        terminal.wait_for_pattern(r"n001 +○ off.*\n.*n002 +● on.*\n.*n003 +○ off")


def test_even_power_on_with_yes_asks(site):
    site.simulator.patch("n001", systems={"1": {"power": "Off"}})
    with site.console(*STILL, "--yes") as terminal:
        terminal.wait_for(LIVE)
        terminal.command("power on n001 -y")
        terminal.wait_for("power on 1 node?")
        terminal.resize(40, 10)
        terminal.wait_for("Too small")
        terminal.type("yq")
        assert terminal.exit_status() == 0
    assert not site.resets_of("n001")


def test_a_running_change_leaves_the_screen_free_and_quitting_asks(site):
    site.simulator.fault("n002", "ignore-reset")
    with site.console(*STILL) as terminal:
        terminal.wait_for(LIVE)
        terminal.command("power off n[001-002]")
        terminal.wait_for("power off 2 nodes?")
        terminal.type("y")
        terminal.wait_for("✓ done", "1/2", "waiting for n002")
        terminal.type("1")
        terminal.wait_for_pattern(r"n001 +○ off")
        terminal.type("q")
        terminal.wait_for("stop it and quit?")
        terminal.type("no")
        terminal.wait_for("◐ running")
        terminal.type("qy")
        assert (terminal.exit_status(), terminal.stderr()) == (0, "")
    assert '"unknown"' in site.run("journal", "n002", "-o", "json")
    assert site.simulator.stats()["sessions"] == 0


def test_read_only(site):
    with site.console(*STILL, "--readonly") as terminal:
        assert "p power" not in terminal.wait_for(LIVE, " read-only")
        terminal.type("p")
        terminal.wait_for("the console is read-only")
        terminal.type("A")
        assert "identify on" not in terminal.wait_for("identify status")
        terminal.type("q")
        terminal.command("power off n001")
        terminal.wait_for("[readonly]")
    assert not site.resets_of("n001")


def test_a_failing_bmc_goes_stale_and_can_be_explained(site):
    with site.console(*BRISK) as terminal:
        terminal.wait_for(LIVE)
        site.simulator.fault("n001", "down")
        terminal.wait_for_pattern(r"n001 +~ on +~ ok +~\d+ W +~\d+°C +bmc-unreachable")
        terminal.wait_for("1 BMC failing", "e explain bmc-unreachable", "without 1 BMC")
        terminal.type("e")
        terminal.wait_for("─ explain bmc-unreachable ─", "Fix")
        site.simulator.fault("n001", "down", None)
        terminal.type("1r")
        terminal.wait_for(LIVE)


def test_a_supply_that_fails_later_is_found_and_named(site):
    with site.console(*STILL) as terminal:
        terminal.wait_for(LIVE)
        site.simulator.fault("n002", "psu-failure")
        terminal.type("jr")
        terminal.wait_for_pattern(r"n002 .*PSU")
        terminal.type("Ad")
        terminal.wait_for("─ discover n002 ─", "no change")


def test_it_opens_with_stored_figures_while_every_bmc_hangs(site):
    with site.console(*STILL) as terminal:
        terminal.wait_for(LIVE)
    site.simulator.fault("all", "hang")
    with site.console(*STILL) as terminal:
        terminal.expect_screen("stale-80x24")
        terminal.type("q")
        assert (terminal.exit_status(), terminal.stderr()) == (0, "")


def test_a_locked_database_does_not_hold_the_screen(site):
    with site.console(*STILL) as terminal, closing(sqlite3.connect(site.database)) as db:
        terminal.wait_for(LIVE)
        db.execute("BEGIN IMMEDIATE")
        terminal.command("tag add n001 lab")
        terminal.wait_for("◐ tag add n001 lab")
        terminal.type("\r")
        terminal.wait_for("Tab: components", "◐ tag add n001 lab")
        db.rollback()
        terminal.wait_for("tag add n001 lab: done")


def test_it_follows_what_other_processes_change(site):
    with site.console(*STILL) as terminal:
        terminal.wait_for(LIVE)
        terminal.type("j \r")
        site.run("rename", "n003", "spare")
        terminal.wait_for("─ spare ─")
        site.run("endpoint", "remove", "spare", "--yes")
        terminal.wait_for("removed from the inventory")
        terminal.type("1")
        terminal.wait_for("◆ n002", "2 of 2 BMCs live")


def test_device_text_cannot_reach_the_terminal(site):
    with closing(sqlite3.connect(site.database)) as db, db:
        db.execute("UPDATE asset SET model = ?", ["a\x1b]2;owned\x07\x1b[2Jb 日本"])
    with site.console(*STILL, size=(140, 40)) as terminal:
        terminal.wait_for(LIVE, "a�]2;owned��[2Jb 日本")
        terminal.type("d")
        terminal.wait_for("─ show n001 ─", "a�]2;owned")
        assert "owned" not in terminal.tmux("display", "-p", "#{pane_title}")


def test_from_an_empty_inventory_to_a_live_node(tmp_path):
    with Simulator("--servers", 1) as simulator, ConsoleSite(tmp_path).console() as terminal:
        terminal.expect_screen("empty-80x24")
        terminal.type("2jl m\r3\rs4\r5p6d1")
        url = simulator.url("n001")
        terminal.command(f"endpoint add first {url} --user admin --password-env BMC_PASSWORD")
        terminal.wait_for("✓ done")
        terminal.type("1")
        terminal.wait_for("Nothing has been discovered yet", "1 to :discover")
        terminal.type(":discover\r1")
        terminal.wait_for_pattern(r"first +● on +✓ ok")
