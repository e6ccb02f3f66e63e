"""endpoint dump: complete enough to replay, and safe to hand to someone else."""

import json

import pytest
from simulator import Simulator
from trees import CHASSIS, ROOT, SYSTEM, Site, link, server


def picture(site):
    """All that is known of a site, but for when it was read."""
    tables = [site.rows("ls", what) for what in ("nodes", "chassis", "components")]
    timeless = dict.fromkeys(["as_of", "time", "age_s"])
    return [[row | timeless for row in rows] for rows in [*tables, site.rows("sensors")]]


@pytest.mark.parametrize(
    "hardware",
    [
        ["--sensor-model", "both", "--fault", "page-size=4"],
        ["--recs", 1, "--carriers", 2],
    ],
    ids=["paged server", "recs"],
)
def test_a_replayed_dump_gives_the_same_inventory_and_readings(tmp_path, hardware):
    for folder in "live", "replayed":
        (tmp_path / folder).mkdir()
    with Simulator("--time-scale", 0, *hardware) as simulator:
        name = simulator.bmcs[0]["name"]
        site = Site.of_simulator(tmp_path / "live", simulator)
        live = picture(site)
        (tmp_path / "dump.json").write_text(json.dumps(site.dump(name)))
    with Simulator("--replay", f"{name}={tmp_path / 'dump.json'}") as simulator:
        assert picture(Site.of_simulator(tmp_path / "replayed", simulator)) == live
    assert all(live)


def test_secrets_are_blanked_and_the_fields_around_them_kept(mapped):
    tree = server()
    secrets = {
        "Password": "hush1",
        "SNMP": {"CommunityStrings": [{"CommunityString": "hush2"}], "AuthenticationKey": "hush3"},
        "Attributes": {"Users.2.MD5v3Key": "hush4", "IPMILan.1.CommunityName": "hush5"},
        "Token": "hush6",
        "HttpHeaders": [{"X-Site": "hush7"}],
        "Bundle": "-----BEGIN PRIVATE KEY-----hush8",
        "Image": "https://ops:hush9@files.invalid/boot.iso",
    }
    uri = tree.child(ROOT, "AccountService", MinPasswordLength=8, UserName="ops", **secrets)
    dump = mapped(tree).dump("bmc")
    assert "hush" not in json.dumps(dump)
    kept = dump[uri]
    assert (kept["Password"], kept["MinPasswordLength"], kept["UserName"]) == (None, 8, "ops")
    assert kept["Image"] == "https://files.invalid/boot.iso"


def test_actions_streams_sessions_and_schemas_are_not_asked_for(mapped):
    tree = server()
    reset = tree[SYSTEM]["Actions"]["#ComputerSystem.Reset"]
    stream = ROOT + "/EventService/Stream"
    tree.child(ROOT, "EventService", ServerSentEventUri=stream, Oem=link(stream))
    tree[CHASSIS]["Oem"] = [link(reset["target"]), link("/index.html")]
    session = tree.member(tree.child(ROOT, "SessionService"), "Sessions", "7", UserName="other")
    unwanted = {session, stream, reset["target"], "/index.html"}
    unwanted |= {tree.child(ROOT, "JsonSchemas"), tree.child(ROOT, "Registries")}
    site = mapped(tree)
    site.asked()
    dump = site.dump("bmc")
    assert not unwanted & (set(site.asked()) | set(dump))
    assert dump[ROOT + "/SessionService/Sessions"]["Members"] == []


def test_logs_are_cut_and_failures_recorded(mapped):
    tree = server()
    log = tree.member(SYSTEM, "LogServices", "SEL")
    entries = [tree.member(log, "Entries", str(n)) for n in range(30)]
    tree[log + "/Entries"]["Members@odata.nextLink"] = log + "/Entries?$skip=30"
    tree.fail(tree.child(SYSTEM, "Bios"), 403)
    tree[SYSTEM]["SecureBoot"] = link(SYSTEM + "/SecureBoot")
    dump = mapped(tree).dump("bmc")
    assert [uri for uri in dump if uri.startswith(log + "/Entries/")] == entries[:20]
    assert dump[log + "/Entries"] == {
        "Members": [link(uri) for uri in entries[:20]],
        "Members@odata.count": 20,
    }
    assert list(dump[SYSTEM + "/Bios"]) == ["error"]
    assert SYSTEM + "/SecureBoot" not in dump
