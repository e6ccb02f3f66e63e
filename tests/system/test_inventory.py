"""Endpoints, rediscovery, names, tags and nodesets."""

import pytest
from fake_bmc import CHASSIS, ROOT, SYSTEM, Response, collection, link

LOGIN = ("--user=admin", "--password-file=password")


def chassis_tree(*ids):
    uris = [f"{ROOT}/Systems/{number}" for number in range(len(ids))]
    tree = {ROOT: {"Systems": link(f"{ROOT}/Systems")}, f"{ROOT}/Systems": collection(*uris)}
    return tree | {
        uri: {**link(uri), "Id": id, "PowerState": "On"} for uri, id in zip(uris, ids, strict=True)
    }


@pytest.fixture
def box(rackhelm, serve):
    server = serve(chassis_tree("n1", "n2", "n3"))
    rackhelm.add("box", server.url, "--rack=r1")
    rackhelm.run("discover")
    return server


def rediscover(rackhelm):
    (row,) = rackhelm.json("discover")
    assert row["changed"] == bool(row["changes"])
    return [f"{change['target']}: {change['detail']}" for change in row["changes"]]


def nodes(rackhelm, *targets):
    return rackhelm.column("node", "ls", "nodes", *targets)


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ("bmc-1.example", "https://bmc-1.example"),
        ("127.0.0.1:8443", "https://127.0.0.1:8443"),
        ("HTTPS://127.0.0.1/redfish/v1/", "https://127.0.0.1"),
        ("::1", "https://[::1]"),
    ],
)
def test_an_endpoint_is_listed_as_it_was_added(rackhelm, typed, stored):
    rackhelm.run("endpoint", "add", "n1", typed, *LOGIN, "--tag=b,a", "--rack=r1", "--u=7")
    (row,) = rackhelm.json("endpoint", "list")
    assert (row["endpoint"], row["url"], row["user"], row["tags"]) == (
        "n1",
        stored,
        "admin",
        ["a", "b"],
    )
    assert (row["rack"], row["u"], row["password_file"]) == ("r1", 7, str(rackhelm.password_file))


@pytest.mark.parametrize(
    ("code", "arguments"),
    [
        ("usage", ("n1", "127.0.0.1", "--user=a")),
        ("usage", ("n1", "127.0.0.1", *LOGIN, "--password-env=P")),
        ("usage", ("n1", "127.0.0.1", *LOGIN, "--u=3")),
        ("bad-value", ("all", "127.0.0.1", *LOGIN)),
        ("bad-value", ("n[1]", "127.0.0.1", *LOGIN)),
        ("bad-value", ("n1", "ftp://127.0.0.1", *LOGIN)),
        ("bad-value", ("n1", "127.0.0.1", *LOGIN, "--tag=ok,not ok")),
        ("bad-value", ("n1", "127.0.0.1", *LOGIN, "--user=a\r\nX: y")),
        ("bad-value", ("n1", "127.0.0.1", *LOGIN, "--key=abc")),
        ("name-taken", ("n1", "127.0.0.1", *LOGIN, "--rack=n1")),
        ("file", ("n1", "127.0.0.1", *LOGIN, "--ca=nowhere.pem")),
    ],
)
def test_a_bad_endpoint_is_refused_whole(rackhelm, code, arguments):
    rackhelm.fails(code, "endpoint", "add", *arguments, status=2)
    assert rackhelm.json("endpoint", "list") == rackhelm.json("journal") == []


def test_endpoints_nodes_and_racks_share_one_set_of_names(rackhelm, box):
    for name in ("box", "box-n1", "r1"):
        rackhelm.fails("name-taken", "endpoint", "add", name, "127.0.0.1", *LOGIN, status=2)
        rackhelm.fails("name-taken", "rename", "box-n2", name, status=2)


def test_ids_that_make_no_name_or_the_same_name_are_mended(rackhelm, serve):
    rackhelm.add("box", serve(chassis_tree("a b", "a/b", "$(x)")).url)
    rackhelm.run("discover")
    assert nodes(rackhelm) == ["box-__x_", "box-a_b", "box-a_b-2"]


def test_an_endpoint_that_is_not_discovered_says_so(rackhelm, bmc):
    assert "not discovered" in rackhelm.run("ls").stderr
    for command in ("power status", "sensors", "power off n1 -y"):
        assert rackhelm.column("error", *command.split(), status=1) == ["not-discovered"]


def test_rediscovery_records_what_changed(rackhelm, bmc):
    assert rediscover(rackhelm)[0].endswith(": added")
    assert rediscover(rackhelm) == []
    bmc.tree[SYSTEM] |= {"SerialNumber": "S2", "Memory": link(f"{SYSTEM}/Memory")}
    bmc.tree[f"{SYSTEM}/Memory"] = collection(f"{SYSTEM}/Memory/1")
    bmc.tree[f"{SYSTEM}/Memory/1"] = {"Id": "1", "Name": "DIMM 1", "CapacityMiB": 16384}
    bmc.tree[f"{CHASSIS}/Thermal"]["Fans"] = []
    planned = rackhelm.column("changes", "discover", "--dry-run")
    changes = rediscover(rackhelm)
    assert changes == [
        "n1: serial: S1 -> S2; memory_gib: none -> 16",
        "n1: memory DIMM 1: added",
        "n1: fan Fan: missing",
        "n1: sensor Fan: missing",
    ]
    assert len(planned[0]) == 4
    assert [f"n1: {d}" for d in rackhelm.column("detail", "journal", "--limit=4")] == changes
    assert sorted(rackhelm.column("sensor", "sensors")) == ["CPU", "Draw"]

    bmc.tree[f"{SYSTEM}/Memory"] = collection()
    assert "n1: memory DIMM 1: missing" in rediscover(rackhelm)
    assert rackhelm.column("missing", "ls", "components", "--kind=memory") == [True]


def test_a_node_that_goes_and_comes_back_keeps_its_name_and_tags(rackhelm, box):
    rackhelm.run("rename", "box-n3", "db1")
    rackhelm.run("tag", "add", "db1", "precious")
    whole = box.tree[f"{ROOT}/Systems"]
    box.tree[f"{ROOT}/Systems"] = collection(f"{ROOT}/Systems/0")
    assert rediscover(rackhelm) == ["box-n2: missing", "db1: missing"]
    assert rackhelm.column("power", "ls") == ["on", None, None]
    assert rackhelm.column("node", "power", "status", "box") == ["box-n1"]
    rackhelm.fails("node-missing", "power", "status", "db1")
    box.tree[f"{ROOT}/Systems"] = whole
    assert rediscover(rackhelm) == ["box-n2: back", "db1: back"]
    assert nodes(rackhelm, "@precious") == ["db1"]


@pytest.mark.parametrize("uri", [f"{ROOT}/Chassis", SYSTEM, CHASSIS, f"{CHASSIS}/Thermal"])
def test_what_does_not_answer_is_not_taken_for_gone(rackhelm, bmc, uri):
    rackhelm.run("discover")
    bmc.on("GET", uri, Response(500))
    assert rediscover(rackhelm) == []
    bmc.forget_hooks()
    assert (len(rackhelm.json("sensors")), rackhelm.column("serial", "ls")) == (3, ["S1"])
    rackhelm.run("power", "off", "n1", "-y")


def test_a_host_that_is_off_keeps_its_sensors(rackhelm, bmc):
    rackhelm.run("discover")
    bmc.tree[SYSTEM]["PowerState"] = "Off"
    bmc.tree[f"{CHASSIS}/Thermal"] |= {"Fans": [], "Temperatures": []}
    assert rediscover(rackhelm) == []


def test_a_host_enrolled_while_off_shows_all_its_sensors_once_it_is_on(rackhelm, bmc):
    thermal = bmc.tree[f"{CHASSIS}/Thermal"]
    bmc.tree[f"{CHASSIS}/Thermal"] = thermal | {"Fans": [], "Temperatures": []}
    bmc.tree[SYSTEM]["PowerState"] = "Off"
    rackhelm.run("discover")
    bmc.tree[f"{CHASSIS}/Thermal"] = thermal
    bmc.tree[SYSTEM]["PowerState"] = "On"
    assert sorted(rackhelm.column("sensor", "sensors")) == ["CPU", "Draw", "Fan"]


def test_a_server_whose_system_moves_is_the_same_node(rackhelm, bmc):
    rackhelm.run("discover")
    moved = f"{ROOT}/Systems/Self"
    bmc.tree[moved] = bmc.tree.pop(SYSTEM) | link(moved) | {"Id": "Self"}
    bmc.tree[f"{ROOT}/Systems"] = collection(moved)
    assert rediscover(rackhelm) == [f"n1: uri: {SYSTEM} -> {moved}"]
    assert rackhelm.json("power", "status") == [{"node": "n1", "power": "on"}]


@pytest.mark.parametrize(
    ("targets", "expected"),
    [
        ("r1", "123"),
        ("box!box-n2", "13"),
        ("all&@odd", "13"),
        ("@odd^box-n[2-3]", "12"),
        ("box-n1 box-n3", "13"),
        ("*2", "2"),
    ],
)
def test_nodesets_select_by_name_place_and_tag(rackhelm, box, targets, expected):
    rackhelm.run("tag", "add", "box-n[1,3]", "odd")
    assert nodes(rackhelm, *targets.split()) == [f"box-n{number}" for number in expected]


def test_a_bad_nodeset_is_refused_with_a_hint(rackhelm, box):
    assert "did you mean box-n1?" in rackhelm.fails("unknown-target", "ls", "box-n01", status=2)
    assert "named box-n[4-6]" in rackhelm.fails("unknown-target", "ls", "box-n[1-6]", status=2)
    rackhelm.fails("unknown-target", "ls", "all!@typo", status=2)
    rackhelm.fails("empty-targets", "ls", "box!r1", status=2)
    rackhelm.fails("bad-nodeset", "ls", "n[1-99999999999]", status=2)


def test_a_tag_of_an_endpoint_reaches_new_nodes_and_can_be_taken_from_one(rackhelm, box):
    assert rackhelm.column("changed", "tag", "add", "box", "gpu") == [True]
    assert rackhelm.column("changed", "tag", "add", "box", "gpu") == [False]
    box.tree |= chassis_tree("n1", "n2", "n3", "n4")
    rackhelm.run("discover")
    rackhelm.run("tag", "remove", "box-n2", "gpu")
    assert rackhelm.json("tag", "list") == [{"tag": "gpu", "targets": "box-n[1,3-4]"}]
    rackhelm.run("tag", "remove", "all", "gpu")
    assert rackhelm.column("tags", "ls") == [[]] * 4


def test_rename_takes_ranges_and_is_all_or_nothing(rackhelm, box):
    rackhelm.fails("name-taken", "rename", "box-n[1-2]", "web1,box-n3", status=2)
    rackhelm.run("rename", "box-n[1-2]", "web[01-02]", "--dry-run")
    assert nodes(rackhelm) == ["box-n1", "box-n2", "box-n3"]
    rackhelm.run("rename", "box-n[1-2],r1", "web[01-02],row7")
    rackhelm.run("discover")
    assert nodes(rackhelm, "row7") == ["box-n3", "web01", "web02"]


def test_a_server_is_renamed_with_its_endpoint(rackhelm, bmc):
    rackhelm.run("discover")
    rackhelm.run("rename", "n1", "web1")
    assert [(row["node"], row["endpoint"]) for row in rackhelm.json("ls")] == [("web1", "web1")]


def test_remove_takes_whole_endpoints_only(rackhelm, box):
    for part in ("box-n1", "all!box-n1"):
        rackhelm.fails("usage", "endpoint", "remove", part, status=2)
    rackhelm.run("endpoint", "remove", "box")
    assert rackhelm.json("ls") == rackhelm.json("endpoint", "list") == []


def test_show_describes_each_kind_of_name(rackhelm, hall):
    rackhelm.run("endpoint", "set", "n001", "--rack=r1", "--u=4")
    rackhelm.add("new", "127.0.0.1:1")
    (node,) = rackhelm.json("show", "n001")
    assert {"processor", "memory", "manager"} <= {part["kind"] for part in node["components"]}
    text = rackhelm.run("show", "n001").stdout
    assert f"Serial        {node['serial']}\n" in text and "Rack          r1, U4\n" in text
    assert rackhelm.json("show", "r1") == [{"rack": "r1", "holds": ["n001"]}]
    assert "Discovered    never" in rackhelm.run("show", "new").stdout
    rackhelm.fails("usage", "show", "n[001-002]", status=2)
