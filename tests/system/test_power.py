"""Switching power: what is sent, and what counts as done."""

import email.utils
import itertools
import threading
import time

import pytest
from fake_bmc import RESET, ROOT, SYSTEM, Raw, Response, collection, error, link, server_tree

TASK = f"{ROOT}/TaskService/Tasks/1"


@pytest.fixture
def node(rackhelm, serve):
    def enrolled(reset_types=None, **system):
        server = serve(server_tree(reset_types) if reset_types else None)
        server.tree[SYSTEM].update(system)
        rackhelm.add("n1", server.url)
        rackhelm.run("discover")
        return server

    return enrolled


def change(rackhelm, action, *options, status=0):
    (row,) = rackhelm.json("power", action, "n1", "-y", *options, status=status)
    return row["outcome"], row["changed"], row.get("error")


DONE, NOTHING_TO_DO = ("done", True, None), ("done", False, None)


@pytest.mark.parametrize(
    ("before", "action", "sent", "after"),
    [
        ("Off", "on", ["On"], "on"),
        ("On", "on", [], "on"),
        ("On", "off", ["ForceOff"], "off"),
        ("Off", "off", [], "off"),
        ("PoweringOff", "off", ["ForceOff"], "off"),
        ("On", "shutdown", ["GracefulShutdown"], "off"),
        ("On", "cycle", ["ForceOff", "On"], "on"),
        ("Off", "cycle", ["On"], "on"),
        ("On", "reboot", ["GracefulRestart"], "on"),
        ("On", "nmi", ["Nmi"], "on"),
    ],
)
def test_each_action_sends_just_what_is_needed(rackhelm, node, before, action, sent, after):
    server = node(PowerState=before, LastResetTime="2025-01-01T00:00:00Z")
    assert change(rackhelm, action) == (DONE if sent else NOTHING_TO_DO)
    assert (server.resets, rackhelm.column("power", "ls")) == (sent, [after])


@pytest.mark.parametrize("action", ["reboot", "nmi"])
def test_some_actions_need_a_node_that_is_on(rackhelm, node, action):
    server = node(PowerState="Off")
    assert change(rackhelm, action, status=1) == ("failed", False, "power-state")
    assert server.resets == []


@pytest.mark.parametrize("action", ["shutdown", "reboot"])
def test_a_graceful_request_never_becomes_a_forced_one(rackhelm, node, action):
    server = node(["On", "ForceOff", "ForceRestart", "PushPowerButton"])
    assert change(rackhelm, action, status=1) == ("failed", False, "unsupported")
    assert server.resets == []


def test_reboot_is_a_shutdown_and_an_on_where_there_is_no_graceful_restart(rackhelm, node):
    server = node(["On", "ForceOff", "GracefulShutdown"])
    assert (change(rackhelm, "reboot"), server.resets) == (DONE, ["GracefulShutdown", "On"])


@pytest.mark.parametrize("action", ["off", "shutdown", "cycle", "reboot"])
def test_a_204_that_does_nothing_is_a_failure(rackhelm, node, action):
    server = node(LastResetTime="2025-01-01T00:00:00Z")
    server.on("POST", RESET, Response(204))
    assert change(rackhelm, action, "--wait=1s", status=1) == ("failed", False, "no-effect")
    assert len(server.seen("POST", RESET)) == 1


def test_a_change_under_way_at_the_timeout_is_unknown(rackhelm, node):
    node().on("POST", RESET, Response(204))
    assert change(rackhelm, "cycle", "--timeout=4s", status=1) == ("unknown", False, "unconfirmed")


@pytest.mark.parametrize(
    ("after", "outcome"),
    [("OSRunning", "failed"), (None, "failed"), ("MemoryInitializationStarted", "done")],
)
def test_only_boot_progress_that_falls_back_is_a_restart(rackhelm, node, after, outcome):
    server = node(LastResetTime="2025-01-01T00:00:00Z", BootProgress={"LastState": "OSBootStarted"})
    progress = server.tree[SYSTEM]["BootProgress"]
    server.on("POST", RESET, lambda _: progress.update(LastState=after) or Response(204))
    assert change(rackhelm, "reboot", "--wait=1s", status=None)[0] == outcome


@pytest.mark.parametrize(
    "answer", [error(500, "X"), error(409, "X"), Response(303, None, [("Location", SYSTEM)])]
)
def test_a_switch_that_works_is_done_whatever_the_answer(rackhelm, node, answer):
    server = node()
    server.on("POST", RESET, lambda request: server.normally(request) and answer)
    assert (change(rackhelm, "cycle"), server.resets) == (DONE, ["ForceOff", "On"])


@pytest.mark.parametrize("monitor", [error(500, "X"), Response(200, {"TaskState": "Running"})])
def test_the_state_decides_when_a_task_shows_no_end(rackhelm, node, monitor):
    server = node()
    accepted = Response(202, None, [("Location", TASK)])
    server.on("POST", RESET, lambda request: server.normally(request) and accepted)
    server.on("GET", TASK, monitor)
    assert (change(rackhelm, "cycle", "--wait=1s"), server.resets) == (DONE, ["ForceOff", "On"])


def test_a_restart_is_not_repeated_after_a_bare_503(rackhelm, node):
    server = node(LastResetTime="2025-01-01T00:00:00Z")
    server.on("POST", RESET, lambda request: server.normally(request) and Response(503))
    assert (change(rackhelm, "reboot"), server.resets) == (DONE, ["GracefulRestart"])


def test_pauses_grow_and_follow_retry_after(rackhelm, node):
    server = node()
    posts, polls, reads = [], [], []
    busy = error(400, "InvalidOperationForSystemState")
    accepted = Response(202, None, [("Location", TASK), ("Retry-After", "1")])
    server.on("POST", RESET, lambda _: posts.append(time.monotonic()) or busy, times=2)
    server.on("POST", RESET, lambda _: posts.append(time.monotonic()) or accepted)
    server.on("GET", TASK, lambda _: polls.append(time.monotonic()) or Response(204))
    server.on("GET", SYSTEM, lambda _: reads.append(time.monotonic()))
    change(rackhelm, "off", "--wait=3s", status=1)
    assert posts[1] - posts[0] >= 0.5 and posts[2] - posts[1] >= 1 and polls[0] - posts[2] >= 1
    assert len(reads) <= 10


def test_a_restart_that_nothing_shows_is_unknown(rackhelm, node):
    node()
    assert change(rackhelm, "reboot", "--wait=500ms", status=1) == ("unknown", False, "unconfirmed")


def test_an_nmi_says_that_it_is_not_verified(rackhelm, node):
    node()
    assert rackhelm.column("verified", "power", "nmi", "n1", "-y") == [False]
    assert rackhelm.column("verified", "power", "off", "n1", "-y") == [True]


def test_a_slow_change_is_followed_through_its_passing_states(rackhelm, node):
    server = node(PowerState="Off")
    states = iter(["Off", "Off", "PoweringOn", None, "PoweringOn", "On"])

    def read(request):
        state = next(states)
        return Response(200, {"PowerState": state}) if state else Response(404)

    server.on("GET", SYSTEM, read)
    assert (change(rackhelm, "on"), server.resets, list(states)) == (DONE, ["On"], [])


def test_a_node_that_is_powering_on_is_awaited_and_not_told_again(rackhelm, node):
    server = node()
    server.on("GET", SYSTEM, Response(200, {"PowerState": "PoweringOn"}), times=3)
    assert (change(rackhelm, "on"), server.resets) == (NOTHING_TO_DO, [])


def test_a_cycle_that_fails_halfway_says_that_the_node_is_off(rackhelm, node):
    server = node()
    server.on("POST", RESET, lambda r: error(500, "X") if r.body["ResetType"] == "On" else None)
    (row,) = rackhelm.json("power", "cycle", "n1", "-y", status=1)
    assert (row["outcome"], row["changed"], row["power"]) == ("failed", True, "off")
    assert "it went off, but did not come back on" in row["message"]


@pytest.mark.parametrize("lost", [Raw(), Response(504)])
def test_an_action_whose_answer_is_lost_is_not_repeated(rackhelm, node, lost):
    server = node()
    server.on("POST", RESET, lost)
    assert change(rackhelm, "nmi", status=1) == ("unknown", False, "unconfirmed")
    assert len(server.seen("POST", RESET)) == 1


def test_an_action_whose_answer_is_lost_is_done_when_the_state_shows_it(rackhelm, node):
    server = node()
    server.on("POST", RESET, lambda request: server.normally(request) and Raw())
    assert (change(rackhelm, "off"), server.resets) == (DONE, ["ForceOff"])


@pytest.mark.parametrize(
    "busy", [error(400, "iLO.2.15.InvalidOperationForSystemState"), error(500, "IDRAC.2.8.SYS518")]
)
def test_a_busy_bmc_is_asked_again(rackhelm, node, busy):
    server = node()
    server.on("POST", RESET, busy, times=2)
    assert (change(rackhelm, "off"), len(server.seen("POST", RESET))) == (DONE, 3)


@pytest.mark.parametrize(
    ("wanted", "tried"),
    [
        ('W/"7"', [None, 'W/"7"']),
        ('"7"', [None, 'W/"7"', '"7"']),
        ("7", [None, 'W/"7"', '"7"', "7"]),
    ],
)
def test_an_action_that_needs_an_etag_gets_it_in_the_form_that_works(rackhelm, node, wanted, tried):
    server = node(**{"@odata.etag": 'W/"7"'})

    def check(request):
        given = request.headers.get("if-match")
        return None if given == wanted else Response(412 if given else 428)

    server.on("POST", RESET, check)
    assert change(rackhelm, "off") == DONE
    assert [r.headers.get("if-match") for r in server.seen("POST", RESET)] == tried


@pytest.mark.parametrize("retry_after", [None, "1", "date", "soon"])
def test_a_task_is_followed_to_its_end(rackhelm, node, retry_after):
    server = node()
    date = email.utils.formatdate(time.time() + 1, usegmt=True)
    pause = [("Retry-After", retry_after.replace("date", date))] if retry_after else []
    server.on("POST", RESET, Response(202, None, [("Location", server.url + TASK), *pause]))
    server.on("GET", TASK, Response(404), times=1)
    server.on("GET", TASK, Response(202, {"TaskState": "Running"}), times=1)
    server.on("GET", TASK, lambda r: server.tree[SYSTEM].update(PowerState="Off") or Response(204))
    assert (change(rackhelm, "off"), len(server.seen("GET", TASK))) == (DONE, 3)


@pytest.mark.parametrize(
    "end",
    [
        Response(200, {"TaskState": "Exception", "Messages": [{"Message": "No standby"}]}),
        Response(
            200,
            {
                "TaskState": "Completed",
                "TaskStatus": "Critical",
                "Messages": [{"Message": "No standby"}],
            },
        ),
        Response(200, {"JobState": "Exception", "Messages": [{"Message": "No standby"}]}),
        error(400, "X", "No standby"),
    ],
)
def test_a_202_is_no_success_when_its_task_fails(rackhelm, node, end):
    server = node()
    server.on("POST", RESET, Response(202, {**link(TASK), "TaskState": "New"}))
    server.on("GET", TASK, end)
    assert "No standby" in rackhelm.fails("bmc-task-failed", "power", "off", "n1", "-y")


def test_a_monitor_that_ends_in_500_is_checked_against_its_task(rackhelm, simulate):
    rackhelm.enrol(simulate("--servers", "1", "--fault", "reset-task-fails"))
    rackhelm.fails("bmc-task-failed", "power", "off", "n001", "-y", "--wait=20s")


def test_a_state_that_moves_after_an_error_is_followed(rackhelm, node):
    server = node()
    moved = []

    def refuse_and_switch(request):
        server.tree[SYSTEM]["PowerState"] = "PoweringOff"
        moved.append(time.monotonic())
        return error(400, "Base.1.0.GeneralError")

    def arrive_late(request):
        if moved and time.monotonic() > moved[-1] + 3:
            server.tree[SYSTEM]["PowerState"] = "Off"

    server.on("POST", RESET, refuse_and_switch)
    server.on("GET", SYSTEM, arrive_late)
    assert change(rackhelm, "off") == DONE
    server.tree[SYSTEM]["PowerState"] = "On"
    moved.clear()
    assert change(rackhelm, "off", "--wait=1s", status=1) == ("unknown", False, "unconfirmed")


def test_a_202_that_names_no_task_is_judged_by_the_state(rackhelm, node):
    server = node()
    server.on("POST", RESET, Response(202), times=1)
    assert change(rackhelm, "off", "--wait=500ms", status=1) == ("failed", False, "no-effect")
    server.on("POST", RESET, lambda request: server.normally(request) and Response(202))
    assert change(rackhelm, "off") == DONE


def test_power_on_is_staggered_within_a_rack_but_not_between_racks(rackhelm, serve):
    times, together = {}, threading.Barrier(2, timeout=30)
    for name in ("a1", "a2", "a3", "b1", "b2", "b3"):
        server = serve()
        server.tree[SYSTEM]["PowerState"] = "Off"

        def note(request, rack=name[0]):
            times.setdefault(rack, []).append(time.monotonic())
            together.wait()

        server.on("POST", RESET, note)
        rackhelm.add(name, server.url, "--rack", name[0])
    rackhelm.run("discover")
    began = time.monotonic()
    rackhelm.run("power", "on", "all", "--stagger=700ms")
    for rack in "ab":
        assert all(at - began >= 0.7 * turn for turn, at in zip(itertools.count(), times[rack]))


def test_blade_slots_are_switched_only_by_name(rackhelm, serve):
    slots = [f"{ROOT}/Chassis/Blade{number}" for number in (0, 1)]
    tree = {ROOT: {"Chassis": link(f"{ROOT}/Chassis")}, f"{ROOT}/Chassis": collection(*slots)}
    for uri in slots:
        actions = {"#Chassis.Reset": {"target": f"{uri}/Actions/Chassis.Reset"}}
        tree[uri] = {**link(uri), "Id": uri[-6:], "PowerState": "On", "Actions": actions}
    rackhelm.add("cmm", serve(tree).url, "--tag=hall")
    rackhelm.run("discover")
    for targets in ("all", "@hall", "cmm*"):
        rackhelm.fails("empty-targets", "power", "off", targets, "-y", status=2)
    rackhelm.run("power", "off", "cmm-Blade1", "-y")
    assert rackhelm.column("power", "power", "status", "cmm") == ["on", "off"]


def test_every_action_works_on_the_simulator(rackhelm, simulate):
    fleet = simulate("--servers", "2", "--recs", "1", "--carriers", "1", "--power-delay", "500ms")
    rackhelm.enrol(fleet)
    for action in ("shutdown", "on", "cycle", "reboot", "off"):
        rows = rackhelm.json("power", action, "all", "-y")
        assert {row["outcome"] for row in rows} == {"done"}
    systems = [s for bmc in fleet.bmcs for s in fleet.stats(bmc["name"])["systems"].values()]
    assert (len(systems), {system["power"] for system in systems}) == (len(rows), {"Off"})
