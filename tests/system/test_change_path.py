"""What every change goes through: dry run, questions, guards, the journal, and being stopped."""

import json
import signal

from fake_bmc import RESET, SYSTEM, Response
from program import wait_until


def resets(simulator):
    stats = [simulator.stats(bmc["name"])["systems"] for bmc in simulator.bmcs]
    return [reset for systems in stats for system in systems.values() for reset in system["resets"]]


def last_entry(rackhelm, *targets):
    return rackhelm.json("journal", *targets)[-1]


def test_a_dry_run_shows_the_plan_and_changes_nothing(rackhelm, hall):
    rackhelm.run("power", "off", "n002", "-y")
    journal = rackhelm.json("journal")
    rows = rackhelm.json("power", "shutdown", "n[001-002]", "-n", "--readonly")
    assert [(r["outcome"], r["changed"], r["would_change"], r["detail"]) for r in rows] == [
        ("skipped", False, True, "on -> off (GracefulShutdown)"),
        ("skipped", False, False, "already off"),
    ]
    assert (resets(hall), rackhelm.json("journal")) == (["ForceOff"], journal)


def test_without_a_terminal_a_disruptive_change_needs_yes(rackhelm, hall):
    for action in ("off", "shutdown", "cycle", "reboot", "nmi"):
        rackhelm.fails("needs-confirmation", "power", action, "all", status=4)
    assert resets(hall) == []
    assert last_entry(rackhelm)["error"] == "needs-confirmation"
    rackhelm.run("power", "on", "all")


def test_on_a_terminal_it_shows_the_plan_and_takes_only_yes(rackhelm, hall):
    for reply in ("\n", "n\n", "yikes\n", "\x04"):
        status, screen = rackhelm.answer(reply, "power", "off", "all")
        assert (status, resets(hall)) == (4, [])
    assert "n[001-003]: on -> off (ForceOff)\r\npower off 3 nodes? [y/N] " in screen
    assert rackhelm.answer("Y\n", "power", "off", "all")[0] == 0
    assert resets(hall) == ["ForceOff"] * 3


def test_on_a_terminal_any_change_to_more_than_ten_nodes_asks(rackhelm, simulate):
    rackhelm.enrol(simulate("--servers", "11", "--power-delay", "0"))
    rackhelm.run("power", "off", "all", "-y")
    assert rackhelm.answer("n\n", "power", "on", "all")[0] == 4
    assert rackhelm.answer("n\n", "tag", "add", "all", "x")[0] == 4
    assert rackhelm.answer("n\n", "power", "on", "all!n011", "--stagger=0")[0] == 0
    assert rackhelm.json("tag", "list") == []


def test_a_plan_that_went_stale_at_the_question_is_not_outdone(rackhelm, bmc):
    bmc.tree[SYSTEM]["PowerState"] = "Off"
    rackhelm.run("discover")
    status, screen = rackhelm.answer(
        "y\n", "power", "cycle", "n1", before=lambda: bmc.tree[SYSTEM].update(PowerState="On")
    )
    assert (status, bmc.resets, "[power-state]" in screen) == (1, [], True)


def test_yes_overrides_no_guard(rackhelm, hall):
    rackhelm.fails("readonly", "--readonly", "power", "off", "all", "-y", status=4)
    rackhelm.fails("readonly", "--readonly", "tag", "add", "all", "x", status=4)
    rackhelm.fails("max-targets", "--max-targets=2", "power", "off", "all", "-y", status=4)
    rackhelm.configure("[rackhelm]\nreadonly = yes\n")
    rackhelm.fails("readonly", "power", "on", "all", "-y", status=4)
    assert resets(hall) == []
    rackhelm.configure("[rackhelm]\nmax-targets = 2\n")
    rackhelm.run("power", "off", "all", "-y", "--force=max-targets")


def test_a_change_needs_targets(rackhelm, hall):
    rackhelm.fails("usage", "power", "off", "-y", status=2)
    rackhelm.fails("bad-nodeset", "power", "off", "", "-y", status=2)
    assert resets(hall) == []


def test_two_changes_do_not_work_on_one_node_at_once(rackhelm, hall):
    hall.fault("n001", "ignore-graceful")
    shutdown = rackhelm.start("power", "shutdown", "n001", "-y")
    wait_until(lambda: resets(hall))
    assert last_entry(rackhelm)["outcome"] == "pending"
    rackhelm.fails("node-busy", "power", "off", "all", "-y", status=4)
    assert resets(hall) == ["GracefulShutdown"]
    rackhelm.run("power", "off", "all", "-y", "--force=busy")
    assert shutdown.wait() == 0


def test_the_failed_and_the_unknown_are_printed_apart(rackhelm, simulate):
    fleet = simulate("--servers", "5", "--power-delay", "0")
    rackhelm.enrol(fleet)
    for name, fault in (("n002", "down"), ("n003", "down"), ("n005", "drop-reset-reply")):
        fleet.fault(name, fault)
    run = rackhelm.run("power", "nmi", "all", "-y", "-o", "json", status=3)
    outcomes = [row["outcome"] for row in json.loads(run.stdout)]
    assert outcomes == ["done", "failed", "failed", "done", "unknown"]
    assert (
        "rackhelm: n[002-003]: cannot connect: Connection refused [bmc-unreachable]" in run.stderr
    )
    assert run.stderr.endswith("to retry: n[002-003]\nrackhelm: unknown, to check first: n005\n")
    assert rackhelm.column("outcome", "journal", "--limit=5") == outcomes


def test_the_journal_has_the_intent_before_the_device_has_the_request(rackhelm, bmc):
    rackhelm.run("discover")
    seen = []
    bmc.on("POST", RESET, lambda request: seen.append(last_entry(rackhelm)))
    rackhelm.run("power", "off", "n1", "-y", "--reason", "leak'; DROP TABLE journal")
    entry = last_entry(rackhelm)
    assert seen == [entry | {"outcome": "pending", "changed": False}]
    assert (entry["action"], entry["outcome"], entry["changed"]) == ("power off", "done", True)
    assert (entry["reason"], entry["detail"]) == (
        "leak'; DROP TABLE journal",
        "on -> off (ForceOff)",
    )


def test_after_a_kill_the_journal_tells_sent_from_unsent(rackhelm, hall):
    hall.fault("n001", "ignore-reset")
    hall.fault("n002", "hang")
    change = rackhelm.start("power", "off", "n[001-002]", "-y")
    wait_until(
        lambda: any(
            r["method"] == "POST" and "Reset" in r["path"] for r in hall.stats("n001")["log"]
        )
    )
    change.kill()
    change.wait()
    assert rackhelm.column("outcome", "journal", "--limit=2") == ["unknown", "skipped"]
    hall.fault("n001", "ignore-reset", None)
    rackhelm.run("power", "off", "n001", "-y")


def test_the_first_interrupt_shows_who_is_pending_and_the_second_stops(rackhelm, serve):
    quick, deaf, hung = servers = serve(), serve(), serve()
    for number, server in enumerate(servers, 1):
        rackhelm.add(f"n{number}", server.url)
    rackhelm.run("discover")
    deaf.on("POST", RESET, Response(204))
    hung.on("GET", SYSTEM, hung.hang)
    change = rackhelm.start("power", "off", "all", "-y", "-o", "jsonl")
    assert json.loads(change.stdout.readline())["target"] == "n1"
    wait_until(lambda: deaf.seen("POST", RESET))

    change.send_signal(signal.SIGINT)
    assert change.stderr.readline() == "rackhelm: power off: 2 of 3 pending: n[2-3]\n"
    assert change.poll() is None
    change.send_signal(signal.SIGINT)
    rows = [json.loads(line) for line in change.stdout]
    assert {row["target"]: row["outcome"] for row in rows} == {"n2": "unknown", "n3": "skipped"}
    assert (change.wait(), quick.resets, hung.resets) == (3, ["ForceOff"], [])
    assert rackhelm.column("outcome", "journal", "--limit=3") == ["done", "unknown", "skipped"]


def test_long_work_shows_progress_on_a_terminal(rackhelm, hall):
    hall.fault("n003", "hang")
    status, screen = rackhelm.answer("", "power", "status", "--timeout=4s")
    assert (status, "2/3  waiting for n003" in screen) == (3, True)


def test_a_change_goes_on_when_nobody_reads_its_results(rackhelm, hall):
    change = rackhelm.start("power", "cycle", "all", "-y", "-o", "jsonl", "--fanout=1")
    change.stdout.close()
    assert (change.wait(), resets(hall)) == (0, ["ForceOff", "On"] * 3)


def test_fanout_bounds_how_many_are_changed_at_once(rackhelm, hall):
    rackhelm.run("power", "cycle", "all", "-y", "--fanout=1")
    logs = [hall.stats(bmc["name"])["log"] for bmc in hall.bmcs]
    sent = sorted(
        (r["time"], r["body"]["ResetType"])
        for log in logs
        for r in log
        if "Reset" in r["path"] and r["body"]
    )
    assert [reset for _, reset in sent] == ["ForceOff", "On"] * 3


def test_the_journal_is_filtered_by_target_and_outlives_an_endpoint(rackhelm, hall):
    rackhelm.run("endpoint", "remove", "n002")
    actions = rackhelm.column("action", "journal", "n002")
    assert actions == ["endpoint add", "discover", "endpoint remove"]
    assert set(rackhelm.column("target", "journal", "n001", "--since=1h")) == {"n001", "n001-1"}
    assert rackhelm.json("journal", "--since=1ms") == []
    rackhelm.fails("unknown-target", "journal", "n009", status=2)
