"""Walking a tree: pages, $expand, odd links, resources that fail, and the limits."""

import time

import pytest
from trees import CHASSIS, ROOT, SYSTEM, Tree, celsius, link, sensor, server

EXPAND = "?$expand=.($levels=1)"
EXPANDED = CHASSIS + "/Sensors" + EXPAND
FIVE_TEMPERATURES = {f"Temp {n}": 30 + n for n in range(5)}


def three_systems():
    tree = Tree()
    for name in "abc":
        tree.system(name)
    return tree


@pytest.mark.parametrize("spelling", ["Members@odata.nextLink", "@odata.nextLink"])
def test_pages_are_followed_until_a_link_repeats(mapped, spelling):
    tree = three_systems()
    systems = ROOT + "/Systems"
    a, b, c = tree[systems]["Members"]
    tree[systems] = {"Members": [a], spelling: systems + "?$skip=1"}
    tree[systems + "?$skip=1"] = {"Members": [b], spelling: systems + "?$skip=2"}
    tree[systems + "?$skip=2"] = {"Members": [c, a], spelling: systems + "?$skip=1"}
    site = mapped(tree)
    assert sorted(site.nodes()) == ["bmc-a", "bmc-b", "bmc-c"]
    assert site.asked().count(systems + "?$skip=1") == 1
    assert "limit" not in site.discovery, "a loop is the end of the list, not an endless one"


def test_a_page_link_may_hold_spaces_and_quotes(mapped):
    tree = three_systems()
    systems = ROOT + "/Systems"
    page = systems + "?$filter=Id ne 'a'&$skip=1"
    tree[page] = {"Members": tree[systems]["Members"][1:]}
    tree[systems] = {"Members": tree[systems]["Members"][:1], "Members@odata.nextLink": page}
    assert len(mapped(tree).nodes()) == 3


def test_endless_paging_stops_at_the_limit(mapped):
    tree = server()
    tree.child(SYSTEM, "Memory", Members=[])
    memory = SYSTEM + "/Memory"
    tree[memory]["Members@odata.nextLink"] = memory + "?page=1"
    for page in range(1, 400):
        tree[f"{memory}?page={page}"] = {
            "Members": [],
            "Members@odata.nextLink": f"{memory}?page={page + 1}",
        }
    site = mapped(tree)
    assert list(site.nodes()) == ["bmc"]
    assert sum(path.startswith(memory) for path in site.asked()) == 256
    assert "limit of 256 pages" in site.discovery


def with_empty_sockets(*counts):
    """A system for each count, with that many memory sockets, which one $expand brings."""
    tree = Tree()
    tree[ROOT]["ProtocolFeaturesSupported"] = {"ExpandQuery": {"NoLinks": True, "Levels": True}}
    empty = {"Name": "DIMM", "Status": {"State": "Absent"}}
    for number, count in enumerate(counts):
        memory = tree.child(tree.system(str(number)), "Memory")
        sockets = [{**link(f"{memory}/{n}"), "Id": str(n), **empty} for n in range(count)]
        tree[memory + EXPAND] = {"Members": sockets}
    return tree


@pytest.mark.parametrize(
    ("counts", "is_cut"),
    [([4096], False), ([4097], True), ([3990] * 5, False), ([4000] * 5, True)],
    ids=["most members", "too many members", "most resources", "too many resources"],
)
def test_a_walk_stops_at_the_limits_on_members_and_resources(mapped, counts, is_cut):
    site = mapped(with_empty_sockets(*counts))
    assert len(site.nodes()) == len(counts)
    assert ("4096 members a list, or 20000 resources" in site.discovery) == is_cut


def test_a_member_that_is_listed_twice_counts_once(mapped):
    tree = server()
    module = tree.member(SYSTEM, "Memory", "0", CapacityMiB=1024)
    tree[SYSTEM + "/Memory"]["Members"].append(link(module + "/"))
    assert mapped(tree).nodes()["bmc"]["memory_gib"] == 1


def test_members_count_as_listed_and_null_is_empty(mapped):
    tree = three_systems()
    tree[ROOT + "/Systems"]["Members@odata.count"] = 1
    tree.child(ROOT + "/Systems/a", "Processors", Members=None, **{"Members@odata.count": 2})
    site = mapped(tree)
    assert len(site.nodes()) == 3
    assert site.components() == []


def expandable():
    tree = server()
    tree[ROOT]["ProtocolFeaturesSupported"] = {"ExpandQuery": {"NoLinks": True, "Levels": True}}
    for n in range(5):
        tree.member(CHASSIS, "Sensors", f"t{n}", **sensor(f"Temp {n}", 30 + n))
    for collection in ROOT + "/Systems", CHASSIS + "/Sensors":
        members = [dict(tree[member["@odata.id"]]) for member in tree[collection]["Members"]]
        tree[collection + EXPAND] = {"Members": members}
    return tree


def test_expand_brings_all_sensors_in_one_request(mapped):
    site = mapped(expandable())
    assert not [path for path in site.asked() if "/Sensors/" in path]
    assert site.values() == FIVE_TEMPERATURES
    assert sorted(site.asked()) == [EXPANDED, SYSTEM]


@pytest.mark.parametrize("flaw", ["refused", "no Id", "no Name"])
@pytest.mark.parametrize("when", ["discovery", "polling"])
def test_a_bad_expand_falls_back_and_is_remembered(mapped, flaw, when):
    tree = expandable()
    site = mapped(tree) if when == "polling" else None
    if flaw == "refused":
        tree.fail(EXPANDED, 403)
    else:
        for member in tree[EXPANDED]["Members"]:
            del member[flaw.removeprefix("no ")]
            member["Reading"] = 99
    site = site or mapped(tree)
    assert site.values() == FIVE_TEMPERATURES
    assert EXPANDED in site.asked()
    assert site.values() == FIVE_TEMPERATURES
    assert EXPANDED not in site.asked()


def test_links_are_requested_as_given_and_compared_normalised(mapped):
    tree = Tree()
    for name in "ab":
        chassis = tree.chassis(name, "Blade")
        tree.child(chassis, "Thermal", Temperatures=[celsius("CPU", ord(name))])
        system = tree.system(name.upper(), Links={"Chassis": [link(chassis + "/#/Status")]})
        tree[system]["@odata.id"] = "/redfish/v1/Systems/Self"
    members = tree[ROOT + "/Systems"]["Members"]
    members[:] = [link(m["@odata.id"] + "/") for m in members] + members[:1]
    site = mapped(tree)
    assert site.values("bmc-A") == {"CPU": 97}
    assert site.values("bmc-B") == {"CPU": 98}
    site.asked()
    site.run("power", "status")
    assert sorted(site.asked()) == [ROOT + "/Systems/A/", ROOT + "/Systems/B/"]


def test_each_resource_is_fetched_once(mapped):
    tree = server()
    tree.member(SYSTEM, "Processors", "cpu0", TotalCores=8)
    tree[CHASSIS]["Processors"] = link(SYSTEM + "/Processors/")
    tree.child(CHASSIS, "Power", PowerSupplies=[{"Name": "PSU", "PowerInputWatts": 90}])
    asked = [path.rstrip("/") for path in mapped(tree).asked() if path.rstrip("/") != ROOT]
    assert sorted(asked) == sorted(set(tree) - {ROOT})


@pytest.mark.parametrize("status", [403, 404, 500])
def test_a_bad_resource_costs_only_itself(mapped, status):
    tree = server()
    tree.child(CHASSIS, "Thermal", Temperatures=[celsius("Inlet", 21)])
    tree.fail(tree.child(CHASSIS, "Power"), status)
    tree.fail(tree.member(SYSTEM, "Memory", "0"), status)
    tree.member(SYSTEM, "Memory", "1", Name="DIMM 1", CapacityMiB=1024)
    site = mapped(tree)
    assert site.values() == {"Inlet": 21}
    assert site.parts("memory") == ["DIMM 1"]
    assert site.nodes()["bmc"]["memory_gib"] is None, "half of a sum is not the total"
    assert CHASSIS + "/Power" in site.discovery


def test_a_system_that_fails_is_still_a_node(mapped):
    tree = Tree()
    tree.system("a")
    tree.fail(tree.system("b"), 500)
    assert sorted(mapped(tree).nodes()) == ["bmc-a", "bmc-b"]


def test_chassis_links_stand_in_for_a_systems_list_that_fails(mapped):
    tree = server()
    tree[CHASSIS]["Links"] = {"ComputerSystems": [link(SYSTEM)]}
    tree.fail(ROOT + "/Systems", 500)
    assert list(mapped(tree).nodes()) == ["bmc"]


def test_a_sensor_resource_that_fails_later_costs_only_its_readings(mapped):
    tree = server()
    tree.child(CHASSIS, "Thermal", Temperatures=[celsius("Inlet", 21)])
    power = tree.child(CHASSIS, "Power", Voltages=[{"Name": "12V", "ReadingVolts": 12.1}])
    site = mapped(tree)
    tree.fail(power, 500)
    values = site.values()
    assert (values["Inlet"], values["12V"]) == (21, None)


def test_one_hanging_resource_does_not_fail_the_host(mapped):
    tree = server()
    tree.child(CHASSIS, "Thermal", Temperatures=[celsius("Inlet", 21)])
    tree.hang(tree.child(CHASSIS, "Power"))
    assert mapped(tree, "--request-timeout", "1s").values() == {"Inlet": 21}


def test_a_host_that_stops_answering_fails_discovery_quickly(mapped):
    tree = server()
    for n in range(100):
        tree.hang(tree.member(SYSTEM, "Memory", str(n)))
    started = time.monotonic()
    site = mapped(tree, "--request-timeout", "500ms", status=1)
    assert "bmc-timeout" in site.discovery
    assert time.monotonic() - started < 8
    assert len(site.asked()) < 40


@pytest.mark.parametrize("empty", ["", "/", None])
def test_an_empty_link_is_not_followed_to_the_web_page(mapped, empty):
    tree = server()
    tree[CHASSIS]["Thermal"] = link(empty)
    tree.member(CHASSIS, "Sensors", "t", **sensor("Inlet", 21))
    site = mapped(tree)
    assert all(path.startswith(ROOT) for path in site.asked())
    assert site.values() == {"Inlet": 21}


def test_a_root_that_leads_nowhere_is_an_error(mapped):
    site = mapped(Tree(), status=1)
    assert "links to no systems" in site.discovery
