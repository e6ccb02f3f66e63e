"""Slips of the hand, and moments of bad luck, that must cost nothing."""

import sqlite3
from contextlib import closing

import pytest
from fake_bmc import CHASSIS, ROOT, SYSTEM, certificate, error


def test_a_busy_answer_at_the_first_discovery_does_not_misname_the_node(rackhelm, bmc):
    bmc.on("GET", f"{ROOT}/Systems", error(503, "ServiceTemporarilyUnavailable"))
    rackhelm.run("discover")
    bmc.forget_hooks()
    rackhelm.run("discover")
    assert rackhelm.column("node", "ls") == ["n1"]


def test_a_discovery_clears_no_alarm(rackhelm, bmc):
    bmc.tree[f"{CHASSIS}/Thermal"]["Temperatures"][0]["UpperThresholdCritical"] = 50
    for command in ("discover", "sensors", "discover"):
        rackhelm.run(command)
    assert rackhelm.column("health", "ls") == ["critical"]


def test_a_dump_replaces_only_a_dump(rackhelm, bmc):
    for _ in range(2):
        rackhelm.run("endpoint", "dump", "n1", "--out=n1.json")
    rackhelm.fails("file", "endpoint", "dump", "n1", "--out", rackhelm.db, status=2)
    assert rackhelm.column("endpoint", "endpoint", "list") == ["n1"]


def test_a_password_command_stays_out_of_the_journal(rackhelm, bmc):
    rackhelm.run("endpoint", "set", "n1", "--password-command=echo hunter2")
    assert rackhelm.column("detail", "journal")[-1] == "secret: changed"


def test_a_second_target_is_not_taken_for_a_tag(rackhelm, hall):
    assert "@n002" in rackhelm.fails("usage", "tag", "add", "n001", "n002", "gpu", status=2)
    assert rackhelm.json("tag", "list") == []


def test_a_tilde_is_home_and_a_doubtful_endpoint_gets_a_warning(rackhelm, bmc):
    added = rackhelm.run("endpoint", "add", "n2", bmc.url, "--user=u", "--password-file=~/no")
    assert f"there is no file {rackhelm.folder}/no" in added.stderr
    assert "n2 has the same address as n1" in added.stderr


@pytest.mark.parametrize("command", [["sensors"], ["power", "status"], ["discover"]])
def test_asking_no_device_at_all_is_no_success(rackhelm, command):
    rackhelm.fails("empty-targets", *command, status=2)


def test_a_watch_that_never_read_anything_fails(rackhelm, bmc):
    rackhelm.run("discover")
    bmc.on("GET", None, error(404, "Gone"))
    rackhelm.fails("bmc-not-found", "sensors", "--watch", "--timeout=3s")


def test_an_option_does_not_lift_the_configured_limit(rackhelm, hall):
    rackhelm.configure('[rackhelm]\nmax-targets = "1"  # one at a time\n')
    rackhelm.fails("max-targets", "power", "on", "all", "--max-targets=100", status=4)


def test_several_changed_keys_are_not_trusted_unasked(rackhelm, serve):
    servers = [serve(), serve()]
    for number, server in enumerate(servers):
        rackhelm.add(f"n{number}", server.url)
    rackhelm.run("discover")
    for server in servers:
        server.present(certificate("other"))
    rackhelm.fails("needs-confirmation", "endpoint", "trust", "all", status=4)
    assert rackhelm.column("changed", "endpoint", "trust", "all", "-y") == [True, True]


def test_targets_whose_turn_never_came_are_skipped(rackhelm, bmc, serve):
    rackhelm.add("n2", serve().url)
    rackhelm.run("discover")
    bmc.on("GET", SYSTEM, bmc.hang)
    limits = "--fanout=1", "--timeout=2s"
    outcomes = rackhelm.column("outcome", "power", "off", "all", "-y", *limits, status=1)
    assert outcomes == ["failed", "skipped"]


def test_the_timeout_ends_a_question(rackhelm, hall):
    status, screen = rackhelm.answer("", "power", "off", "n001", "--timeout=3s")
    assert (status, "[declined]" in screen) == (4, True)


def test_a_reading_does_not_need_to_write(rackhelm, hall):
    with closing(sqlite3.connect(rackhelm.db, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert rackhelm.json("sensors", "n001")
        rackhelm.fails("db-busy", "power", "off", "n001", "-y", "--timeout=1s")
