"""Redirects, retries, headers, broken answers and hosts that do not answer."""

import json
import socket
import threading

import pytest
from fake_bmc import CHASSIS, RESET, ROOT, SESSIONS, SYSTEM, Raw, Response, collection, error, link


@pytest.fixture
def known(rackhelm, bmc):
    rackhelm.run("discover")
    bmc.requests.clear()
    return bmc


def redirect(status, location):
    return Response(status, None, [("Location", location)])


@pytest.mark.parametrize("status", [301, 302, 307, 308])
def test_redirects_keep_the_method_and_the_body(rackhelm, bmc, status):
    for method in ("GET", "POST", "DELETE"):
        bmc.on(
            method, None, lambda r: None if r.path.endswith("/") else redirect(status, r.path + "/")
        )
    rackhelm.run("discover")
    rackhelm.run("power", "off", "n1", "-y")
    assert (bmc.resets, bmc.sessions, len(bmc.seen("POST", f"{SESSIONS}/"))) == (
        ["ForceOff"],
        {},
        1,
    )


def test_a_redirect_to_another_port_of_the_same_host_is_followed(rackhelm, known, serve):
    other = serve()
    other.tree[SYSTEM]["PowerState"] = "Off"
    known.on("GET", SYSTEM, redirect(307, other.url + SYSTEM))
    assert rackhelm.column("power", "power", "status") == ["off"]


@pytest.mark.parametrize("options", [{"host": "127.0.0.2"}, {"tls": False}])
def test_credentials_follow_no_redirect_to_another_host_or_to_http(rackhelm, known, serve, options):
    other = serve(**options)
    known.on("GET", SYSTEM, redirect(307, other.url + SYSTEM))
    rackhelm.fails("bmc-redirect", "power", "status")
    assert other.requests == []


@pytest.mark.parametrize("form", ["https://{}", "//{}", "https://127.0.0.1@{}"])
def test_credentials_follow_no_link_to_another_host(rackhelm, bmc, serve, form):
    other = serve(host="127.0.0.2")
    elsewhere = form.format(f"127.0.0.2:{other.port}")
    bmc.tree[CHASSIS]["Power"] = link(f"{elsewhere}{CHASSIS}/Power")
    bmc.tree[SYSTEM]["Actions"]["#ComputerSystem.Reset"]["target"] = elsewhere + RESET
    rackhelm.run("discover")
    rackhelm.run("power", "off", "n1", "-y", status=None)
    assert other.requests == []


def test_a_redirect_loop_ends(rackhelm, known):
    known.on("GET", SYSTEM, redirect(301, SYSTEM))
    rackhelm.fails("bmc-redirect", "power", "status")
    assert len(known.requests) == 6


def test_a_400_for_a_host_name_suggests_the_address(rackhelm, serve):
    server = serve()
    server.on("GET", None, lambda r: Response(400) if "localhost" in r.headers["host"] else None)
    rackhelm.add("n1", f"localhost:{server.port}")
    assert "ManualDNSEntry" in rackhelm.fails("bmc-host-header", "discover")
    rackhelm.run("endpoint", "set", "n1", "--url", server.url)
    rackhelm.run("discover")


@pytest.mark.parametrize("trouble", [Raw(), Response(500), Response(502), Response(503)])
def test_a_read_gets_over_passing_trouble(rackhelm, known, trouble):
    known.on("GET", SYSTEM, trouble, times=1)
    assert rackhelm.column("power", "power", "status") == ["on"]


def test_retries_of_a_read_are_bounded(rackhelm, known):
    known.on("GET", SYSTEM, Response(503))
    rackhelm.fails("bmc-busy", "power", "status")
    assert len(known.requests) == 4


def test_the_odata_version_header_is_sent_unless_turned_off(rackhelm, known):
    rackhelm.run("power", "status")
    rackhelm.run("tag", "add", "n1", "ilo4")
    rackhelm.configure("[endpoint @ilo4]\nodata-version = false\n")
    rackhelm.run("power", "status")
    assert [request.headers.get("odata-version") for request in known.requests] == ["4.0", None]
    assert not any("accept-encoding" in request.headers for request in known.requests)


def test_proxy_variables_are_ignored(rackhelm, known, serve):
    proxy = serve(tls=False)
    rackhelm.env |= {"https_proxy": proxy.url, "all_proxy": proxy.url, "no_proxy": ""}
    assert rackhelm.column("power", "power", "status") == ["on"]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"<!DOCTYPE html><script>x = {}</script>", "a web page"),
        (b"", "it is empty"),
        (b"[1]", "a list"),
        (b'{"PowerState": "On"', "not a JSON object"),
        (b'{"a":' * 100000, "depth"),
    ],
    ids=["html", "empty", "list", "cut", "deep"],
)
def test_an_answer_that_is_no_json_object_is_named(rackhelm, known, body, cause):
    known.on("GET", SYSTEM, Response(200, body))
    assert cause in rackhelm.fails("bmc-bad-reply", "power", "status")


@pytest.mark.parametrize(
    "value",
    [
        b'"\xff\xfe"',
        b'"a\x01\n"',
        b'"C:\\dir \\"x\\""',
        b'"\\u0000"',
        b"NaN",
        b"1" * 30,
        b"1e999",
        b"007",
    ],
)
def test_a_value_that_is_not_valid_json_costs_only_itself(rackhelm, known, value):
    known.on("GET", SYSTEM, Response(200, b'{"AssetTag": %s, "PowerState": "Off"}' % value))
    assert rackhelm.column("power", "power", "status") == ["off"]


def test_a_huge_answer_is_refused(rackhelm, known):
    known.on("GET", SYSTEM, Response(200, b" " * (17 << 20)))
    rackhelm.fails("bmc-too-large", "power", "status")


@pytest.mark.parametrize(
    "body",
    [
        {"error": {"message": "General", "@Message.ExtendedInfo": [{"Message": "No licence"}]}},
        {"error": {"message": "General", "@Message.ExtendedInfo": {"Message": "No licence"}}},
        {"error": {"message": {"lang": "en", "value": "No licence"}}},
        {"error": {"message": "No licence", "@Message.ExtendedInfo": None}},
        {"error": "No licence"},
        {"Messages": [{"MessageID": "No licence"}]},
    ],
)
def test_an_error_is_quoted_in_whatever_shape_it_comes(rackhelm, known, body):
    known.on("POST", RESET, Response(400, body))
    assert "(HTTP 400): No licence" in rackhelm.fails("bmc-error", "power", "off", "n1", "-y")


def test_an_error_without_words_gives_its_status(rackhelm, known):
    known.on("POST", RESET, Response(409, b"<html>"))
    assert "(HTTP 409) [bmc-error]" in rackhelm.fails("bmc-error", "power", "off", "n1", "-y")


def test_words_of_a_device_cannot_act_on_the_terminal(rackhelm, known):
    known.on("GET", SYSTEM, error(400, "X", "\x1b]0;owned\x07\x9b2J\u202e"))
    for output in ("table", "json", "csv"):
        run = rackhelm.run("-v", "-o", output, "power", "status", status=1)
        assert not set("\x1b\x07\x9b\u202e") & set(run.stdout + run.stderr)


def test_a_closed_port_is_unreachable(rackhelm):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        rackhelm.add("n1", f"127.0.0.1:{unheard.getsockname()[1]}")
        assert "Connection refused" in rackhelm.fails("bmc-unreachable", "discover")


def test_a_hung_host_is_asked_once_and_not_for_each_resource(rackhelm, known):
    known.on("GET", None, known.hang)
    rackhelm.fails("bmc-timeout", "sensors", "--request-timeout=2s")
    assert len(known.requests) == 1


def test_a_resource_that_hangs_costs_only_its_readings(rackhelm, known):
    known.on("GET", f"{CHASSIS}/Power", known.hang)
    rows = rackhelm.json("sensors", "--request-timeout=2s")
    assert {row["sensor"]: (row["value"], row.get("error")) for row in rows} == {
        "CPU": (55, None),
        "Fan": (4200, None),
        "Draw": (None, "bmc-timeout"),
    }


def test_hung_bmcs_hold_up_no_other(rackhelm, simulate):
    fleet = simulate("--servers", "12")
    rackhelm.enrol(fleet)
    for bmc in fleet.bmcs[:-1]:
        fleet.fault(bmc["name"], "hang")
    status = rackhelm.start("power", "status", "-o", "jsonl", "--request-timeout=1h")
    assert json.loads(status.stdout.readline()) == {"node": "n012", "power": "on"}
    change = rackhelm.start("power", "off", "all", "-y", "-o", "jsonl", "--request-timeout=1h")
    assert json.loads(change.stdout.readline())["power"] == "off"


@pytest.mark.parametrize("limit", [1, 4])
def test_requests_under_way_at_one_bmc_are_limited(rackhelm, bmc, limit):
    uris = [f"{SYSTEM}/Memory/{number}" for number in range(16)]
    bmc.tree[SYSTEM]["Memory"] = link(f"{SYSTEM}/Memory")
    bmc.tree |= {f"{SYSTEM}/Memory": collection(*uris), **{uri: link(uri) for uri in uris}}
    room, counts, lock = [], [], threading.Lock()

    def linger(request):
        with lock:
            room.append(request)
            counts.append(len(room))
        bmc.closing.wait(0.05)
        with lock:
            room.pop()

    bmc.on("GET", None, linger)
    rackhelm.configure(f"[endpoints]\nconnections = {limit}\n")
    rackhelm.run("discover")
    assert max(counts) <= limit
    assert (max(counts) > 1) == (limit > 1)


def test_a_link_with_raw_characters_is_escaped(rackhelm, bmc):
    bmc.tree[f'{ROOT}/Chassis/a b"ü'] = bmc.tree.pop(f"{CHASSIS}/Power")
    bmc.tree[CHASSIS]["Power"] = link(f'{ROOT}/Chassis/a b"ü#/PowerControl')
    rackhelm.run("discover")
    assert bmc.seen("GET", f"{ROOT}/Chassis/a%20b%22%C3%BC")
