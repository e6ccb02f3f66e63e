"""The identify light, and with it PATCH and its ETags."""

import pytest
from fake_bmc import SYSTEM, Response


@pytest.fixture
def lamp(rackhelm, bmc):
    bmc.tree[SYSTEM]["IndicatorLED"] = "Off"
    rackhelm.run("discover")
    return bmc


def with_etags(lamp, *headers):
    lamp.on(
        "GET", SYSTEM, lambda _: Response(200, lamp.tree[SYSTEM], [("ETag", h) for h in headers])
    )


def accept_only(lamp, wanted):
    lamp.on(
        "PATCH", SYSTEM, lambda r: None if r.headers.get("if-match") == wanted else Response(412)
    )


def etags_sent(lamp):
    return [request.headers.get("if-match") for request in lamp.seen("PATCH")]


def test_the_newer_field_is_preferred(rackhelm, lamp):
    lamp.tree[SYSTEM]["LocationIndicatorActive"] = False
    assert rackhelm.column("changed", "identify", "on", "n1") == [True]
    assert rackhelm.column("changed", "identify", "on", "n1") == [False]
    assert [request.body for request in lamp.seen("PATCH")] == [{"LocationIndicatorActive": True}]


def test_a_light_that_can_only_blink_blinks(rackhelm, lamp):
    lamp.on("PATCH", SYSTEM, lambda r: Response(400) if r.body["IndicatorLED"] == "Lit" else None)
    rackhelm.run("identify", "on", "n1")
    assert rackhelm.json("identify", "status") == [{"node": "n1", "light": "on"}]
    rackhelm.run("identify", "off", "n1")
    assert [r.body["IndicatorLED"] for r in lamp.seen("PATCH")] == ["Lit", "Blinking", "Off"]


def test_a_patch_that_does_nothing_is_a_failure(rackhelm, lamp):
    lamp.on("PATCH", SYSTEM, Response(204))
    rackhelm.fails("no-effect", "identify", "on", "n1", "--wait=100ms")


def test_a_node_without_a_light_says_so(rackhelm, lamp):
    del lamp.tree[SYSTEM]["IndicatorLED"]
    rackhelm.fails("unsupported", "identify", "on", "n1")


@pytest.mark.parametrize(
    ("headers", "in_body", "sent"),
    [
        (['W/"1"'], '"2"', 'W/"1"'),
        (['"1"', '"1"'], None, '"1"'),
        ([], '"2"', '"2"'),
        ([""], '"2"', '"2"'),
        (['""'], "", None),
        ([], '"2"\r\nX-Injected: 1', None),
    ],
)
def test_the_etag_comes_from_the_header_or_else_the_body(rackhelm, lamp, headers, in_body, sent):
    lamp.tree[SYSTEM]["@odata.etag"] = in_body
    with_etags(lamp, *headers)
    rackhelm.run("identify", "on", "n1")
    assert etags_sent(lamp) == [sent]


@pytest.mark.parametrize("tries", [2, 3, 4])
def test_a_fresh_etag_that_is_refused_is_tried_in_other_forms(rackhelm, lamp, tries):
    forms = ['W/"1"', '"1"', "1", None][:tries]
    with_etags(lamp, 'W/"1"')
    accept_only(lamp, forms[-1])
    rackhelm.run("identify", "on", "n1")
    assert etags_sent(lamp) == forms


def test_a_resource_that_keeps_changing_is_never_written_blindly(rackhelm, lamp):
    lamp.tree[SYSTEM] |= {"@odata.etag": '"0"', "IndicatorLED": "Lit"}

    def change_meanwhile(request):
        lamp.tree[SYSTEM]["@odata.etag"] = f'"{len(lamp.seen("PATCH"))}"'
        return Response(412)

    lamp.on("PATCH", SYSTEM, change_meanwhile)
    assert "HTTP 412" in rackhelm.fails("bmc-error", "identify", "off", "n1")
    assert etags_sent(lamp) == ['"0"', '"1"', '"2"', '"3"']


def test_servers_and_microservers_of_the_simulator_light_up(rackhelm, simulate):
    rackhelm.enrol(simulate("--servers", "2", "--recs", "1", "--carriers", "1"))
    rackhelm.run("identify", "on", "all!n002")
    lights = {row["node"]: row["light"] for row in rackhelm.json("identify", "status")}
    assert (lights.pop("n002"), set(lights.values())) == ("off", {"on"})
