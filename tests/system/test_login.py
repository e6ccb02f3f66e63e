"""Sessions, Basic, and never locking an account."""

import signal

import pytest
from fake_bmc import RESET, ROOT, SESSIONS, SYSTEM, Raw, Response, error, link
from program import wait_until

FULL = error(503, "IDRAC.2.8.RAC0218", "The maximum number of user sessions is reached.")


def watch(rackhelm):
    return rackhelm.start("sensors", "--watch", "--interval=100ms", "-o", "jsonl")


def test_discovery_uses_one_session_and_closes_it(rackhelm, bmc):
    rackhelm.run("discover")
    assert (len(bmc.seen("POST")), len(bmc.seen("DELETE")), bmc.sessions) == (1, 1, {})
    assert not any("authorization" in request.headers for request in bmc.requests)


def test_power_status_is_one_request_with_basic(rackhelm, bmc):
    rackhelm.run("discover")
    bmc.requests.clear()
    assert rackhelm.json("power", "status") == [{"node": "n1", "power": "on"}]
    assert [(r.path, r.headers["authorization"][:6]) for r in bmc.requests] == [(SYSTEM, "Basic ")]


def test_a_bmc_without_basic_gets_a_session_and_is_remembered(rackhelm, bmc):
    bmc.takes_basic = False
    rackhelm.run("discover")
    for _ in range(4):
        assert rackhelm.column("power", "power", "status") == ["on"]
    assert sum("authorization" in request.headers for request in bmc.requests) == 1
    assert bmc.sessions == {}


def test_many_processes_do_not_hold_the_right_password_of_a_bmc_without_basic(rackhelm, bmc):
    bmc.takes_basic = False
    rackhelm.run("discover")
    children = [rackhelm.start("power", "status") for _ in range(8)]
    assert [child.wait() for child in children] == [0] * 8


def test_basic_is_used_where_there_are_no_sessions(rackhelm, bmc):
    del bmc.tree[ROOT]["Links"]
    rackhelm.run("discover")
    assert bmc.seen("POST") == []
    assert rackhelm.column("node", "ls") == ["n1"]


def test_a_wrong_password_is_tried_twice_and_again_when_it_changes(rackhelm, bmc):
    rackhelm.password_file.write_text("wrong\n")
    stderr = rackhelm.fails("bmc-auth", "discover")
    assert 'rackhelm: n1: the BMC refused the login of "admin" (HTTP 401) [bmc-auth]' in stderr
    rackhelm.fails("bmc-auth", "discover")
    for _ in range(3):
        rackhelm.fails("bmc-auth-held", "discover")
    assert bmc.failed_logins == 2
    rackhelm.password_file.write_text("simulated\n")
    rackhelm.run("discover")


@pytest.mark.parametrize("has_sessions", [True, False])
def test_all_processes_together_try_a_wrong_password_twice(rackhelm, bmc, has_sessions):
    if not has_sessions:
        del bmc.tree[ROOT]["Links"]
    rackhelm.run("discover")
    bmc.password = "rotated"
    commands = [
        ("sensors",),
        ("power", "status"),
        ("discover",),
        ("power", "off", "n1", "-y", "--force=busy"),
    ]
    children = [rackhelm.start(*command) for command in commands * 3]
    assert [child.wait() for child in children] == [1] * 12
    assert bmc.failed_logins == 2


def test_a_password_that_changes_under_a_busy_reader_is_tried_twice(rackhelm, simulate):
    box = simulate("--recs", "1", "--latency", "5ms")
    rackhelm.enrol(box)
    reader = watch(rackhelm)
    reader.stdout.readline()
    box.patch("recs1", password="rotated")
    assert any("bmc-auth-held" in line for line in reader.stdout)
    assert box.stats("recs1")["failed_logins"] == 2

    rackhelm.password_file.write_text("rotated\n")
    assert any('"error"' not in line for line in reader.stdout)


def test_the_operator_can_allow_two_more_tries(rackhelm, bmc):
    bmc.password = "not yet"
    for _ in range(3):
        rackhelm.run("discover", status=1)
    bmc.password = "simulated"
    rackhelm.fails("bmc-auth-held", "discover")
    assert rackhelm.column("changed", "endpoint", "unlock", "n1") == [True]
    rackhelm.run("discover")


def test_an_open_root_does_not_pass_for_a_good_password(rackhelm, bmc):
    del bmc.tree[ROOT]["Links"]
    bmc.password = "other"
    for _ in range(5):
        rackhelm.run("discover", status=1)
    assert bmc.failed_logins == 2


@pytest.mark.parametrize("status", [400, 403])
def test_a_login_refused_with_another_status_counts_too(rackhelm, bmc, status):
    bmc.password = "other"
    bmc.on("POST", SESSIONS, error(status, "iLO.0.10.UnauthorizedLoginAttempt"))
    for _ in range(4):
        rackhelm.run("discover", status=1)
    assert len(bmc.seen("POST")) + bmc.failed_logins == 2


@pytest.mark.parametrize("has_sessions", [True, False])
@pytest.mark.parametrize("refusal", ["drop", "hang", "login page"])
def test_a_refusal_that_is_no_401_counts_too(rackhelm, bmc, refusal, has_sessions):
    if not has_sessions:
        del bmc.tree[ROOT]["Links"]
    rackhelm.run("discover")
    (rackhelm.folder / "other").write_text("wrong")
    rackhelm.run("endpoint", "set", "n1", "--password-file=other")

    def refuse(request):
        if (response := bmc.normally(request)).status != 401:
            return response
        if refusal == "login page":
            return Response(302, None, [("Location", "/login.html")])
        return Raw() if refusal == "drop" else bmc.hang(request)

    bmc.on("GET", None, refuse)
    bmc.on("POST", None, refuse)
    for _ in range(3):
        rackhelm.run("power", "status", "--request-timeout=2s", status=1)
    rackhelm.fails("bmc-auth-held", "power", "status")
    assert bmc.failed_logins == 2


@pytest.mark.parametrize("has_sessions", [True, False])
def test_a_hung_bmc_does_not_get_the_right_password_held(rackhelm, bmc, has_sessions):
    if not has_sessions:
        del bmc.tree[ROOT]["Links"]
    rackhelm.run("discover")
    bmc.on("GET", None, bmc.hang)
    for _ in range(3):
        rackhelm.fails("bmc-timeout", "power", "status", "--request-timeout=1s")
    bmc.forget_hooks()
    rackhelm.run("power", "status")


@pytest.mark.parametrize("has_sessions", [True, False])
@pytest.mark.parametrize("silence", ["drop", "hang"])
def test_a_password_that_worked_last_is_not_held_for_silence(rackhelm, bmc, silence, has_sessions):
    if not has_sessions:
        del bmc.tree[ROOT]["Links"]
    rackhelm.run("discover")
    for method, path in [("GET", SYSTEM), ("POST", SESSIONS)]:
        bmc.on(method, path, bmc.hang if silence == "hang" else Raw())
    for _ in range(2):
        children = [rackhelm.start("power", "status", "--request-timeout=1s") for _ in range(2)]
        assert [child.wait() for child in children] == [1, 1]
    bmc.forget_hooks()
    rackhelm.run("power", "status")


def test_tries_belong_to_the_account_and_not_to_the_endpoint(rackhelm, bmc):
    bmc.password = "other"
    rackhelm.add("twin", bmc.url)
    rackhelm.run("discover", status=1)
    rackhelm.run("endpoint", "remove", "all")
    rackhelm.add("again", bmc.url)
    rackhelm.fails("bmc-auth-held", "discover")
    assert (bmc.failed_logins, rackhelm.column("held", "endpoint", "list")) == (2, [True])
    rackhelm.password_file.write_text("other\n")
    rackhelm.run("discover")
    assert rackhelm.column("held", "endpoint", "list") == [False]


def test_a_good_login_gives_the_tries_back(rackhelm, bmc):
    for _ in range(3):
        bmc.password = "other"
        rackhelm.fails("bmc-auth", "discover")
        bmc.password = "simulated"
        rackhelm.run("discover")


def test_full_session_slots_are_asked_once_and_basic_takes_over(rackhelm, bmc):
    bmc.on("POST", SESSIONS, FULL)
    rackhelm.run("discover")
    assert len(bmc.seen("POST")) == 1


def test_full_session_slots_are_named_where_basic_is_off(rackhelm, bmc):
    bmc.takes_basic = False
    rackhelm.run("discover")
    rackhelm.run("power", "status")
    bmc.on("POST", SESSIONS, FULL)
    for _ in range(3):
        rackhelm.fails("bmc-sessions-full", "power", "status")
    bmc.forget_hooks()
    rackhelm.run("power", "status")


def test_a_vanished_session_is_replaced_even_when_its_401_is_broken(rackhelm, bmc):
    def expire(request):
        bmc.sessions.clear()
        return Raw(b"HTTP/1.1 401 Unauthorized\r\nTransfer-Encoding: chunked\r\n\r\nzz\r\n")

    bmc.on("GET", SYSTEM, expire, times=1)
    assert rackhelm.column("problems", "discover") == [[]]
    writes = [r.method for r in bmc.requests if r.method != "GET"]
    assert (writes, bmc.sessions) == (["POST", "DELETE", "POST", "DELETE"], {})


def test_a_resource_that_always_answers_401_costs_one_login_and_no_more(rackhelm, bmc):
    bmc.on("GET", f"{ROOT}/Chassis/1/Power", Response(401))
    (problems,) = rackhelm.column("problems", "discover")
    assert [problem["error"] for problem in problems] == ["bmc-forbidden"]
    assert (len(bmc.seen("POST")), bmc.sessions) == (2, {})


def test_a_failed_logout_is_no_error(rackhelm, bmc):
    bmc.on("DELETE", None, Response(401))
    assert rackhelm.run("discover").stderr == ""


def test_the_older_place_for_sessions_is_tried_after_a_405(rackhelm, bmc):
    bmc.sessions_uri = f"{ROOT}/Sessions"
    bmc.takes_basic = False
    bmc.on("POST", SESSIONS, Response(405))
    rackhelm.run("discover")
    assert [request.path for request in bmc.seen("DELETE")] == [f"{ROOT}/Sessions/1"]


def test_sessions_are_opened_where_the_root_says(rackhelm, bmc):
    bmc.sessions_uri = f"{ROOT}/Elsewhere"
    bmc.tree[ROOT]["Links"]["Sessions"] = link(bmc.sessions_uri)
    rackhelm.run("discover")
    assert [request.path for request in bmc.seen("POST")] == [bmc.sessions_uri]


def test_logout_goes_to_our_host_whatever_name_the_location_bears(rackhelm, bmc):
    def log_in(request):
        response = bmc.normally(request)
        token, (_, uri) = response.headers
        return Response(201, None, [token, ("Location", f"https://127.0.0.9:1{uri}")])

    bmc.on("POST", SESSIONS, log_in)
    rackhelm.run("discover")
    assert (len(bmc.seen("DELETE")), bmc.sessions) == (1, {})


def test_a_root_that_needs_a_login_gets_one(rackhelm, bmc):
    bmc.on("GET", f"{ROOT}/", lambda r: None if "x-auth-token" in r.headers else Response(401))
    rackhelm.run("discover")
    assert rackhelm.column("node", "ls") == ["n1"]


@pytest.mark.parametrize("at_login", [True, False])
def test_a_required_password_change_is_said_plainly_and_not_retried(rackhelm, bmc, at_login):
    account = f"{ROOT}/AccountService/Accounts/2"
    refusal = error(403, "Base.1.5.PasswordChangeRequired", arguments=[account])

    def log_in(request):
        response = bmc.normally(request)
        response.body.update(refusal.body["error"])
        return response

    bmc.on("POST", SESSIONS, log_in, times=int(at_login))
    bmc.on("GET", None, lambda request: None if request.path == f"{ROOT}/" else refusal)
    assert account in rackhelm.fails("bmc-password-change", "discover")
    paths = [request.path for request in bmc.requests if request.path != f"{ROOT}/"]
    assert (len(paths), bmc.sessions) == (len(set(paths)), {})


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT])
def test_a_signal_leaves_no_session(rackhelm, bmc, stop):
    rackhelm.run("discover")
    reader = watch(rackhelm)
    reader.stdout.readline()
    assert len(bmc.sessions) == 1
    reader.send_signal(stop)
    reader.communicate()
    assert (reader.returncode, bmc.sessions) == (0, {})


def test_a_closed_pipe_ends_a_watch_and_its_session(rackhelm, bmc):
    rackhelm.run("discover")
    reader = watch(rackhelm)
    reader.stdout.readline()
    reader.stdout.close()
    assert (reader.wait(), reader.stderr.read(), bmc.sessions) == (0, "", {})


def test_a_login_under_way_at_the_timeout_is_still_closed(rackhelm, bmc):
    bmc.on("POST", SESSIONS, lambda request: bmc.closing.wait(4) and None)
    rackhelm.fails("timeout", "discover", "--timeout=3s")
    assert (len(bmc.seen("DELETE")), bmc.sessions) == (1, {})


def test_the_next_start_closes_what_a_crash_left_but_not_a_live_session(rackhelm, bmc):
    rackhelm.run("discover")
    reader = watch(rackhelm)
    wait_until(reader.stdout.readline)
    rackhelm.run("power", "status")
    assert len(bmc.sessions) == 1
    reader.kill()
    reader.wait()
    rackhelm.run("power", "status")
    assert bmc.sessions == {}


def test_an_account_without_the_privilege_is_not_held(rackhelm, bmc):
    rackhelm.run("discover")
    bmc.on("POST", RESET, error(403, "Base.1.0.InsufficientPrivilege"))
    for _ in range(3):
        rackhelm.fails("bmc-forbidden", "power", "off", "n1", "-y")
    del bmc.tree[ROOT]["Links"]
    bmc.on("GET", SYSTEM, error(403, "Base.1.0.InsufficientPrivilege"))
    rackhelm.configure("[endpoints]\nauth = basic\n")
    for _ in range(3):
        rackhelm.fails("bmc-forbidden", "power", "status")


@pytest.mark.parametrize("method", ["basic", "session"])
def test_the_configuration_can_fix_the_way_of_logging_in(rackhelm, bmc, method):
    rackhelm.configure(f"[endpoint n1]\nauth = {method}\n")
    rackhelm.run("discover")
    rackhelm.run("power", "status")
    used = {"authorization", "x-auth-token"} & {name for r in bmc.requests for name in r.headers}
    assert used == {"authorization" if method == "basic" else "x-auth-token"}
