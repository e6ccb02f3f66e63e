"""Health that comes without a number: leaks, ailing parts, supplies, redundancy and state rails."""

import pytest
from trees import CHASSIS, ROOT, SYSTEM, celsius, link, sensor, server


def status(health, state="Enabled"):
    return {"Status": {"Health": health, "State": state}}


def healths(site):
    return {name: row["health"] for name, row in site.sensors("bmc").items()}


def with_leak_detector(*places):
    tree = server(**status("OK"))
    detectors = []
    for place in places:
        parent = CHASSIS
        for step in place.split():
            parent = tree.child(parent, step)
        uri = tree.member(parent, "LeakDetectors", "Tray", DetectorState="OK", **status("OK"))
        detectors.append(tree[uri])
    return tree, detectors[0]


OLDER, NEWER = "ThermalSubsystem LeakDetection", ""


@pytest.mark.parametrize("places", [[OLDER], [NEWER], [NEWER, OLDER]])
@pytest.mark.parametrize("power", ["On", "Off"])
def test_a_leak_is_listed_once_and_counts_even_after_it_cut_the_power(mapped, places, power):
    tree, detector = with_leak_detector(*places)
    site = mapped(tree)
    assert healths(site) == {"Tray": "ok"}
    detector["DetectorState"] = "Critical"
    tree[SYSTEM]["PowerState"] = power
    row = site.sensors("bmc")["Tray"]
    assert (row["kind"], row["value"], row["health"]) == ("other", None, "critical")
    assert site.summary("bmc")["health"] == "critical"


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"DetectorState": "Unavailable"}, {"Tray": None}),
        ({"DetectorState": "Absent"}, {}),
        (status("Warning"), {"Tray": "warning"}),
        (status("OK", "Disabled"), {"Tray": None}),
    ],
)
def test_a_leak_detector_that_cannot_tell_is_not_ok(mapped, fields, expected):
    tree, detector = with_leak_detector(NEWER)
    site = mapped(tree)
    detector.update(fields)
    assert healths(site) == expected


def test_a_leak_detector_stays_apart_from_its_voltage(mapped):
    tree, _ = with_leak_detector(OLDER)
    tree.member(CHASSIS, "Sensors", "Tray", **sensor("Tray", 1.7, "Voltage"))
    assert mapped(tree).values() == {"Tray": None, "Tray voltage": 1.7}


def test_parts_found_ailing_are_polled_and_healthy_ones_cost_nothing(mapped):
    tree = server(**status("OK"))
    inside = {"Links": {"ContainedBy": link(CHASSIS)}}
    tree.chassis("CPU0", "Component", **inside, **status("OK"))
    subsystem = tree.child(CHASSIS, "PowerSubsystem")
    ailing = [
        tree.chassis("CPU1", "Component", **inside, **status("Critical")),
        tree.member(ROOT, "Managers", "HMC", **status("Warning")),
        tree.member(subsystem, "PowerSupplies", "Bay2", **status("Critical")),
    ]
    site = mapped(tree)
    site.asked()
    assert healths(site) == {
        "Chassis CPU1 health": "critical",
        "Manager HMC health": "warning",
        "PSU Bay2 health": "critical",
    }
    assert sorted(site.asked()) == sorted([SYSTEM, *ailing])
    site.run("power", "status")
    assert site.asked() == [SYSTEM]
    assert site.summary("bmc")["health"] == "critical"
    for uri in ailing:
        tree[uri].update(status("OK"))
    assert site.summary("bmc")["health"] == "ok"


def test_only_the_worst_few_ailing_parts_are_polled(mapped):
    tree = server(**status("OK"))
    for n in range(20):
        tree.chassis(f"Card{n}", "Card", **status("Critical" if n == 19 else "Warning"))
    assert sorted(healths(mapped(tree)).values()) == ["critical"] + ["warning"] * 7


def test_an_accelerator_board_that_fails_later_counts_for_its_host(mapped):
    tree = server(**status("OK"))
    board = tree.member(ROOT, "Systems", "HGX_Baseboard_0", **status("OK"))
    site = mapped(tree)
    tree[board]["Status"]["HealthRollup"] = "Critical"
    assert healths(site) == {"HGX_Baseboard_0 health": "critical"}


def test_a_failed_supply_and_lost_redundancy_are_listed_at_no_cost(mapped):
    tree = server(**status("OK"))
    supply, feeds, fans = ({"Name": n, **status("OK")} for n in ("PS2", "Feeds", "Fan Redundancy"))
    metered = {"Name": "PS1", "PowerInputWatts": 90, **status("OK")}
    unused = {"Name": "Spare", **status("Critical", "Disabled")}
    power = tree.child(
        CHASSIS, "Power", PowerSupplies=[metered, supply], Redundancy=[feeds, unused]
    )
    thermal = tree.child(CHASSIS, "Thermal", Temperatures=[celsius("CPU", 40)], Redundancy=[fans])
    site = mapped(tree)
    assert healths(site) == {"CPU": None, "PSU 1 input power": "ok"}
    for part in metered, supply, feeds, fans:
        part.update(status("Warning"))
    site.asked()
    assert {name for name, health in healths(site).items() if health == "warning"} == {
        "PSU 1 input power",
        "PSU 2 health",
        "Feeds redundancy",
        "Fan Redundancy",
    }
    assert sorted(site.asked()) == sorted([SYSTEM, power, thermal])


def test_a_rail_that_only_has_a_state_is_listed_once_it_fails(mapped):
    tree = server(**status("OK"))
    good = {"Name": "CPU1 PG", "ReadingVolts": None, **status("OK")}
    unread = {"Name": "12V", "ReadingVolts": None, "UpperThresholdCritical": 13, **status("OK")}
    tree.child(CHASSIS, "Power", Voltages=[good, unread])
    site = mapped(tree)
    assert healths(site) == {"12V": "ok"}
    good.update(status("Critical"))
    assert healths(site) == {"12V": "ok", "CPU1 PG": "critical"}
    assert site.summary("bmc")["health"] == "critical"


def test_a_supply_that_ails_in_both_models_is_listed_once(mapped):
    tree = server(**status("OK"))
    rails, supplies = [{"Name": "12V", "ReadingVolts": 12}], [{"Name": "PS", **status("Warning")}]
    tree.child(CHASSIS, "Power", Voltages=rails, PowerSupplies=supplies)
    tree.member(tree.child(CHASSIS, "PowerSubsystem"), "PowerSupplies", "Bay1", **status("Warning"))
    assert healths(mapped(tree)) == {"12V": None, "PSU 1 health": "warning"}


def test_discovery_alone_shows_a_leak_in_the_health(mapped):
    tree, detector = with_leak_detector(NEWER)
    detector.update(DetectorState="Critical")
    assert mapped(tree).nodes()["bmc"]["health"] == "critical"


@pytest.mark.parametrize("model", ["legacy", "modern", "both"])
def test_a_supply_that_fails_later_is_named_and_keeps_its_sensors(rackhelm, simulate, model):
    simulator = simulate("--servers", "1", "--sensor-model", model)
    rackhelm.enrol(simulator)
    before = rackhelm.column("sensor", "sensors")
    simulator.fault("n001", "psu-failure")
    ailing = [row["sensor"] for row in rackhelm.json("sensors") if row["health"] == "critical"]
    assert ailing and all("PSU" in name for name in ailing)
    rackhelm.run("discover")
    simulator.fault("n001", "psu-failure", False)
    assert set(before) <= set(rackhelm.column("sensor", "sensors"))
