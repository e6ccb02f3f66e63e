"""Which systems are nodes, what holds what, who owns what, and how a node is switched."""

import pytest
from fake_bmc import RESET, Response
from trees import CHASSIS, ROOT, SYSTEM, Tree, celsius, link, sensor, server


def test_every_field_is_optional(mapped):
    tree = server()
    tree[SYSTEM] = {"UUID": "", "SerialNumber": "  ", "Model": "N/A", "Manufacturer": ["x"]}
    tree[CHASSIS] = {}
    tree[tree.member(ROOT, "Managers", "1")] = {"DateTime": "0000-00-00T00:00:00+00:00"}
    tree.member(SYSTEM, "EthernetInterfaces", "eth0", MACAddress="")
    tree.member(SYSTEM, "EthernetInterfaces", "eth1", MACAddress="")
    site = mapped(tree)
    node = site.nodes()["bmc"]
    facts = ["power", "health", "manufacturer", "model", "serial", "sockets", "cores", "memory_gib"]
    assert {node[fact] for fact in facts} == {None}
    assert site.parts("nic") == ["eth0", "eth1"]
    assert len(site.parts("manager")) == 1


def test_nodes_with_one_serial_number_and_id_stay_apart(mapped):
    tree = Tree()
    for name in "ab":
        tree[tree.system(name, SerialNumber="S1", UUID="1-2")]["Id"] = "system"
    assert sorted(mapped(tree).nodes()) == ["bmc-a", "bmc-b"]


def test_device_text_is_printable_trimmed_and_bounded(mapped):
    tree = server(Model="  X\x1b[2J1  ", Manufacturer="m" * 5000)
    tree.child(CHASSIS, "Thermal", Temperatures=[celsius("CPU\x1b]0;x\x07\n", 40)])
    site = mapped(tree)
    node = site.nodes()["bmc"]
    assert (node["model"], node["manufacturer"]) == ("X\ufffd[2J1", "m" * 120)
    assert site.values() == {"CPU\ufffd]0;x\ufffd": 40}


def test_only_real_hosts_are_nodes(mapped):
    tree = server(**{"@Redfish.Settings": {"SettingsObject": link(ROOT + "/Systems/SD")}})
    tree.system("SD")
    tree.system("Capabilities", **{"Name@Redfish.RequiredOnCreate": True})
    tree.system("vm", SystemType="Virtual", Links={"HostingComputerSystem": link(SYSTEM)})
    tree.system("empty", Status={"State": "Absent"})
    assert list(mapped(tree).nodes()) == ["bmc"]


@pytest.mark.parametrize("board_id", ["HGX_Baseboard_0", "Tray"])
def test_an_accelerator_board_belongs_to_its_host(mapped, board_id):
    tree = Tree()
    gpus = tree.chassis("gpus", "Zone")
    board = tree.member(ROOT, "Systems", board_id, Links={"Chassis": [link(gpus)]})
    shelf = tree.chassis("shelf", "Shelf")
    host = tree.system("host", Links={"Chassis": [link(shelf)]})
    for system in board, host:
        tree.member(system, "Processors", "CPU_0", SerialNumber="C1", TotalCores=72)
    tree.member(board, "Processors", "GPU_0", ProcessorType="GPU")
    tree.member(gpus, "Sensors", "p", **sensor("Total Power", 700, "Power"))
    tree.member(shelf, "Sensors", "p", **sensor("System Power", 1000, "Power"))
    tree.member(shelf, "Sensors", "c", **sensor("CPU Power", 90, "Power"))
    site = mapped(tree)
    assert list(site.nodes()) == ["bmc"]
    assert (site.parts("processor"), site.parts("gpu")) == (["CPU_0"], ["GPU_0"])
    assert site.values("bmc") == {"Total Power": 700, "System Power": 1000, "CPU Power": 90}
    assert site.draw("bmc") == 1000


def test_a_blade_gives_its_sensors_to_its_node_and_the_enclosure_keeps_its_own(mapped):
    tree = Tree()
    box = tree.chassis("box", "Enclosure")
    for n in 1, 2:
        place = {"PartLocation": {"LocationOrdinalValue": 2 * n}}
        blade = tree.chassis(f"b{n}", "Blade", Links={"ContainedBy": link(box)}, Location=place)
        tree[blade]["Links"]["ComputerSystems"] = [link(tree.system(f"n{n}"))]
        tree.child(blade, "Thermal", Temperatures=[celsius("CPU", 50 + n)])
    of_one = celsius("Bay", 33, RelatedItem=[link(ROOT + "/Systems/n2")])
    tree.child(box, "Thermal", Temperatures=[celsius("Intake", 20), of_one])
    site = mapped(tree)
    assert site.values("bmc-n1") == {"CPU": 51}
    assert site.values("bmc-n2") == {"CPU": 52, "Bay": 33}
    assert site.values("bmc") == {"Intake": 20}
    assert site.place("bmc-n2") == ("bmc-b2", None)
    assert site.place("bmc-b2") == ("bmc", 5)


def test_without_links_a_system_is_in_the_chassis_of_its_id(mapped):
    tree = Tree()
    for n in 0, 1:
        tree.system(f"Node{n}")
        power = tree.child(tree.chassis(f"Node{n}", "Blade"), "Power")
        tree[power]["PowerControl"] = [{"PowerConsumedWatts": 200 + n}]
    site = mapped(tree)
    assert [site.draw(node) for node in sorted(site.nodes())] == [200, 201]


def test_chassis_that_contain_each_other_form_no_loop(mapped):
    tree = Tree()
    for name, outer in ("a", "b"), ("b", "c"), ("c", "a"), ("d", "d"):
        tree.chassis(name, Links={"ContainedBy": link(f"{ROOT}/Chassis/{outer}")})
    site = mapped(tree)
    assert site.nodes() == {}
    assert [site.place(f"bmc-{name}")[0] for name in "abcd"] == ["bmc-b", "bmc-c", None, None]


def test_a_chassis_is_not_inside_itself(mapped):
    tree = Tree()
    chassis = tree.chassis("a")
    tree[chassis]["Links"] = {"ContainedBy": link(chassis), "Contains": [link(chassis)]}
    assert [row["parent"] for row in mapped(tree).chassis().values()] == [None]


def test_a_pdu_names_its_readings_after_outlets_and_circuits(mapped):
    tree = Tree()
    equipment = tree.child(ROOT, "PowerEquipment")
    chassis = tree.chassis("pdu")
    pdu = tree.member(equipment, "RackPDUs", "1", Links={"Chassis": [link(chassis)]})
    tree.member(pdu, "Mains", "AC1", PowerWatts={"Reading": 500}, EnergykWh={"Reading": 2})
    for n in 1, 2:
        source = tree.member(chassis, "Sensors", f"s{n}", **sensor("Current", n, "Current"))
        current = {"DataSourceUri": source, "Reading": n}
        tree.member(pdu, "Outlets", f"A{n}", CurrentAmps=current, PowerWatts={"Reading": 200 + n})
    site = mapped(tree)
    assert (site.nodes(), list(site.chassis())) == ({}, ["bmc"])
    assert (site.parts("outlet"), site.parts("circuit")) == (["A1", "A2"], ["AC1"])
    assert site.values("bmc") == {
        "Mains AC1 power": 500,
        "Mains AC1 energy": 7.2e6,
        "Outlet A1 current": 1,
        "Outlet A2 current": 2,
        "Outlet A1 power": 201,
        "Outlet A2 power": 202,
    }
    assert site.draw("bmc") == 500


def test_a_bad_field_of_a_processor_costs_only_that_field(mapped):
    tree = server(ProcessorSummary={"Count": 4})
    tree.member(SYSTEM, "Processors", "1", Name="Processor", TotalCores="24", MaxSpeedMHz="")
    tree.member(SYSTEM, "Processors", "2", Name="Processor", TotalCores=24, Status=None)
    for n in 3, 4:
        tree.member(SYSTEM, "Processors", str(n), ProcessorType="GPU", TotalCores=100)
    site = mapped(tree)
    node = site.nodes()["bmc"]
    assert (node["sockets"], node["cores"]) == (2, 48), "the summary counts the GPUs too"
    assert site.parts("processor") == ["Processor 1", "Processor 2"]


def test_drives_are_told_apart_by_uri_and_listed_once_by_serial_number(mapped):
    tree = server()
    storage = tree.member(SYSTEM, "Storage", "1", Drives=[])
    for n in 1, 2:
        backplane = tree.chassis(f"bp{n}", "StorageEnclosure")
        tree.member(backplane, "Drives", "Bay0", Name="Disk 0", SerialNumber=f"S{n}")
        tree.member(backplane, "Drives", "Bay1", Status={"State": "Absent"})
    tree[storage + "/Drives/0"] = {"Name": "Disk 0", "SerialNumber": "S1"}
    tree[storage]["Drives"].append(link(storage + "/Drives/0"))
    drives = [part for part in mapped(tree).components() if part["kind"] == "drive"]
    assert sorted(drive["serial"] for drive in drives) == ["S1", "S2"]


def test_a_gpu_that_is_only_a_pcie_device_is_an_accelerator(mapped):
    tree = server()
    tree.member(CHASSIS, "PCIeDevices", "GPU1")
    tree.member(CHASSIS, "PCIeDevices", "NIC1")
    site = mapped(tree)
    assert (site.parts("gpu"), site.parts("pcie")) == (["GPU1"], ["NIC1"])


@pytest.mark.parametrize("listed", ["inline", "ActionInfo"])
@pytest.mark.parametrize(
    ("offered", "action", "sent"),
    [
        (["On", "ForceOff", "GracefulShutdown"], "shutdown", "GracefulShutdown"),
        (["On", "ForceOff", "Off"], "shutdown", "Off"),
        (["PowerOn", "PowerOffGraceful"], "shutdown", "PowerOffGraceful"),
        (["On", "Off"], "shutdown", None),
        (["On", "ForceOff", "PushPowerButton"], "shutdown", None),
        (["ForceRestart", "PowerCycle"], "reboot", None),
        (["ForceRestart"], "cycle", "ForceRestart"),
        (["ForceOn"], "on", "ForceOn"),
        ([], "off", "ForceOff"),
    ],
)
def test_an_action_uses_only_a_reset_type_that_means_it(mapped, listed, offered, action, sent):
    tree = server(PowerState="Off" if action == "on" else "On")
    reset = tree[SYSTEM]["Actions"]["#ComputerSystem.Reset"]
    if listed == "inline":
        reset["ResetType@Redfish.AllowableValues"] = offered
    else:
        reset["@Redfish.ActionInfo"] = SYSTEM + "/Info"
        tree[SYSTEM + "/Info"] = {"Parameters": [{"Name": "ResetType", "AllowableValues": offered}]}
    assert mapped(tree).reset_types_sent(action, "bmc") == ([sent] if sent else [])


def test_a_blade_without_a_system_is_switched_through_its_chassis(mapped):
    tree = Tree()
    tree.chassis("Enclosure", "Enclosure")
    blade = tree.chassis("Blade0", "Blade", PowerState="On")
    tree[blade]["Actions"] = {"#Chassis.Reset": {"target": blade + "/Actions/Chassis.Reset"}}
    assert mapped(tree).reset_types_sent("off", "bmc-Blade0") == ["ForceOff"]


@pytest.mark.parametrize(
    ("after", "shows"),
    [
        ({"Oem": {"Hpe": {"PostState": "InPost"}}}, True),
        ({"BootProgress": {"LastState": "MemoryInitializationStarted"}}, True),
        ({"LastResetTime": "0000-00-00T00:00:00+00:00"}, False),
    ],
)
def test_a_restart_shows_in_the_boot_fields(mapped, after, shows):
    tree = server(Oem={"Hpe": {"PostState": "FinishedPost"}})
    site = mapped(tree)
    site.bmc.on("POST", RESET, lambda request: tree[SYSTEM].update(after) or Response(204))
    (row,) = site.rows("power", "reboot", "bmc", "--yes", "--timeout", "2s", status=None)
    assert len(site.bmc.seen("POST", RESET)) == 1
    assert (row["outcome"] == "done") == shows
