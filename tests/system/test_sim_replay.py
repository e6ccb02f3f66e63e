"""rackhelm-sim --replay."""

import json
import os
import subprocess

import pytest
from simulator import REPOSITORY, Simulator, simulator_program
from simulator_client import ROOT, SESSIONS, Client

SHARED_TREES = REPOSITORY.parent / "shared/redfish/trees"
NODE = ROOT + "/Systems/a b"
NODE_URI = ROOT + "/Systems/a%20b"
BLADE = ROOT + "/Chassis/Blade"


def link(path):
    return {"@odata.id": path}


def small_tree(**root):
    return {
        ROOT: {"Systems": link(ROOT + "/Systems"), **root},
        ROOT + "/Systems": {"Members": [link(NODE + "/")]},
        ROOT + "/Systems?$skip=1": {"Members": [link(ROOT + "/Systems/gone")]},
        NODE: {
            "Id": "a",
            "PowerState": "On",
            "Actions": {
                "#ComputerSystem.Reset": {
                    "target": ROOT + "/Elsewhere/Reset/",
                    "@Redfish.ActionInfo": ROOT + "/Info",
                }
            },
        },
        ROOT + "/Info": {"Parameters": [{"Name": "ResetType", "AllowableValues": ["ForceOff"]}]},
        BLADE: {
            "PowerState": "Off",
            "Actions": {
                "#Chassis.Reset": {
                    "target": BLADE + "/Actions/Chassis.Reset",
                    "ResetType@Redfish.AllowableValues": ["On", "Off"],
                }
            },
        },
        ROOT + "/Missing": {"error": {"code": "Base.1.0.ResourceMissingAtURI"}},
        ROOT + "/Broken": {"error": {"code": "Base.1.0.InternalError"}},
        ROOT + "/Odd": [1, "two"],
    }


def replay(tmp_path, tree):
    (tmp_path / "small.json").write_text(json.dumps(tree))
    return Simulator("--replay", tmp_path / "small.json", "--power-delay", 0)


def test_a_tree_is_served_as_recorded(tmp_path):
    tree = small_tree()
    with replay(tmp_path, tree) as simulator:
        client = Client(simulator, "small")
        assert client.get(NODE_URI + "/") == tree[NODE]
        assert client.get(ROOT + "/Systems?%24skip=1") == tree[ROOT + "/Systems?$skip=1"]
        assert client.get(ROOT + "/Odd") == [1, "two"]
        statuses = [client.status(ROOT + path) for path in ("/Systems/gone", "/Missing", "/Broken")]
        assert statuses == [404, 404, 500]
        assert (client.status(ROOT, auth={}), client.status(BLADE, auth={})) == (200, 401)
        assert (client.login().status, client.status(ROOT + "/Systems?$expand=.")) == (404, 501)


def test_sessions_and_expand_follow_the_root(tmp_path):
    tree = small_tree(
        Links={"Sessions": link(SESSIONS + "/")},
        ProtocolFeaturesSupported={"ExpandQuery": {"NoLinks": True, "MaxLevels": 1}},
    )
    with replay(tmp_path, tree) as simulator:
        client = Client(simulator, "small")
        assert client.status(BLADE, auth=client.token()) == 200
        assert client.get(ROOT + "/Systems?$expand=.")["Members"] == [tree[NODE]]
        assert client.get(ROOT + "/Systems") == tree[ROOT + "/Systems"]
        assert client.status(ROOT + "/Systems?$expand=*") == 400


def test_an_allowable_reset_changes_the_power_state(tmp_path):
    with replay(tmp_path, small_tree()) as simulator:
        client = Client(simulator, "small")
        assert client.reset("GracefulShutdown", NODE_URI).status == 400
        assert (client.reset("ForceOff", NODE_URI).status, client.power(NODE_URI)) == (204, "Off")
        assert (client.reset("On", BLADE).status, client.power(BLADE)) == (204, "On")
        assert (client.reset("Off", BLADE).status, client.power(BLADE)) == (204, "Off")
        assert simulator.stats("small")["systems"] == {
            "a": {"power": "Off", "resets": ["ForceOff"]}
        }


def test_a_replayed_system_can_be_pulled(tmp_path):
    with replay(tmp_path, small_tree()) as simulator:
        client = Client(simulator, "small")
        simulator.patch("small", systems={"a": {"present": False}})
        assert (client.members(ROOT + "/Systems"), client.status(NODE_URI)) == ([], 404)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (None, "No such file"),
        ('{\n"/redfish/v1": ', "tree.json:2: not JSON"),
        ("[]", "no body for /redfish/v1"),
        ('{"Id": {}}', '"Id" is no URI path'),
    ],
)
def test_a_bad_file_is_explained(tmp_path, text, complaint):
    if text:
        (tmp_path / "tree.json").write_text(text)
    result = subprocess.run(
        [simulator_program(), "--replay", tmp_path / "tree.json"],
        capture_output=True,
        text=True,
        timeout=30,
        env=os.environ | {"LC_ALL": "C"},
        check=False,
    )
    assert result.returncode != 0
    assert complaint in result.stderr and "tree.json" in result.stderr


@pytest.mark.skipif(not SHARED_TREES.is_dir(), reason="the captures of real BMCs are not here")
def test_captures_of_real_bmcs_come_back_unchanged():
    files = sorted(SHARED_TREES.glob("*.json"))
    assert files
    with Simulator("--plaintext", *(f"--replay={file}" for file in files)) as simulator:
        for file in files:
            client = Client(simulator, file.stem)
            assert client.login().status == 201
            for path, body in json.loads(file.read_text()).items():
                if path != SESSIONS:
                    reply = client.send("GET", path)
                    assert (reply.body, reply.status >= 400) == (body, "error" in body), path
