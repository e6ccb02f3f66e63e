"""Readings: both sensor models, units, thresholds, hosts that are off, and the draw."""

import time

import pytest
from trees import CHASSIS, SYSTEM, celsius, link, sensor, server

ABSENT = {"State": "Absent"}


def with_thermal(**arrays):
    tree = server()
    return tree, tree[tree.child(CHASSIS, "Thermal", **arrays)]


def test_a_sensor_in_both_models_is_listed_once(mapped):
    tree, _ = with_thermal(
        Temperatures=[
            celsius("CPU1 Temp", 41),
            celsius("Chassis Intake", 22, PhysicalContext="Intake"),
            celsius("Only old", 30),
        ],
        Fans=[{"Name": "Fan A", "Reading": 3000}],
    )
    tree.child(
        CHASSIS,
        "Power",
        PowerControl=[{"Name": "System Power Control", "PowerConsumedWatts": 300}],
        Voltages=[{"Name": "VR Voltage Input", "ReadingVolts": 12}],
        PowerSupplies=[{"Name": "PS1", "PowerInputWatts": 310}],
    )
    newer = [
        sensor("CPU #1 Temperature", 41, Thresholds={"UpperCritical": {"Reading": 90}}),
        sensor("Front Panel", 22, PhysicalContext="Intake"),
        sensor("Only new", 31),
        sensor("Rotor 1", 3000, "Rotational"),
        sensor("Total Power", 300, "Power"),
        sensor("VR", 12, "Voltage", PhysicalSubContext="Input"),
        sensor("VR", 1.2, "Voltage", PhysicalSubContext="Output"),
        sensor("PS1 Input Power", 310, "Power"),
    ]
    for n, body in enumerate(newer):
        tree.member(CHASSIS, "Sensors", str(n), **body)
    site = mapped(tree)
    assert sorted(site.values().values()) == [1.2, 12, 22, 30, 31, 41, 300, 310, 3000]
    assert site.sensors()["CPU1 Temp"]["crit_high"] == 90
    assert site.draw("bmc") == 300


def test_sensors_repeated_on_a_board_are_listed_once(mapped):
    tree = server()
    board = tree.chassis("board", "Component", Links={"ContainedBy": link(CHASSIS)})
    card = tree.chassis("card", "Card", Links={"ContainedBy": link(CHASSIS)})
    for chassis, count in (CHASSIS, 3), (board, 3), (card, 1):
        for n in range(count):
            tree.member(chassis, "Sensors", str(n), **sensor(f"T{n}", 60 if chassis == card else n))
    assert sorted(mapped(tree).values().values()) == [0, 1, 2, 60]


def test_excerpts_count_only_where_no_sensor_has_their_reading(mapped):
    tree = server()
    source = tree.member(CHASSIS, "Sensors", "p", **sensor("Meter", 250, "Power"))
    tree.child(
        CHASSIS,
        "EnvironmentMetrics",
        PowerWatts={"DataSourceUri": source, "Reading": 250},
        EnergyJoules={"Reading": 3.6e6},
        EnergykWh={"Reading": 1},
        FanSpeedsPercent=[{"DeviceName": "Fan 1", "Reading": 40}],
    )
    thermal = tree.child(CHASSIS, "ThermalSubsystem")
    tree.member(thermal, "Fans", "1", SpeedPercent={"Reading": 40, "SpeedRPM": 4200})
    readings = [{"DeviceName": "Intake", "Reading": 23}]
    tree.child(thermal, "ThermalMetrics", TemperatureReadingsCelsius=readings)
    site = mapped(tree)
    assert site.values() == {"Meter": 250, "Energy": 3.6e6, "Fan 1": 4200, "Intake": 23}
    assert site.draw("bmc") == 250


def test_units_are_normalised(mapped):
    cases = [
        ("EnergykWh", "kW.h", 2, ("energy", 7.2e6, "J")),
        ("EnergykWh", "kW", 1, ("energy", 3.6e6, "J")),
        ("Power", "kW", 1.5, ("power", 1500, "W")),
        ("Current", "W", 80, ("power", 80, "W")),
        ("Voltage", "mV", 500, ("voltage", 0.5, "V")),
        ("Temperature", "[degF]", 212, ("temperature", pytest.approx(100), "C")),
        (None, "Cel", 20, ("temperature", 20, "C")),
        ("Humidity", "%", 40, ("other", 40, "%")),
        ("Pressure", "PSI", 30, ("other", 30, "PSI")),
    ]
    tree = server()
    for n, (kind, unit, reading, _) in enumerate(cases):
        tree.member(CHASSIS, "Sensors", str(n), **sensor(f"s{n}", reading, kind, ReadingUnits=unit))
    tree.member(CHASSIS, "Sensors", "flags", **sensor("Host Power", 0, "Power", ReadingUnits=""))
    rows = mapped(tree).sensors()
    assert {name: (row["kind"], row["value"], row["unit"]) for name, row in rows.items()} == {
        f"s{n}": case[-1] for n, case in enumerate(cases)
    }


def test_fans_keep_their_unit_under_old_and_new_field_names(mapped):
    tree, thermal = with_thermal(
        Fans=[
            {"Name": "A", "Reading": 4000, "ReadingUnits": "RPM"},
            {"Name": "B", "Reading": 35, "ReadingUnits": "Percent"},
            {"FanName": "C", "CurrentReading": 11, "Units": "Percent"},
        ]
    )
    site = mapped(tree)
    assert {name: (row["value"], row["unit"]) for name, row in site.sensors().items()} == {
        "A": (4000, "RPM"),
        "B": (35, "%"),
        "C": (11, "%"),
    }
    thermal["Fans"][0].update(Reading=40, ReadingUnits="Percent")
    assert site.values()["A"] is None


def test_no_reading_is_never_zero_and_an_absent_sensor_shows_once_fitted(mapped):
    tree, thermal = with_thermal(
        Temperatures=[
            celsius("Empty socket", 0, Status=ABSENT, UpperThresholdCritical=0),
            celsius("Disabled", 0, Status={"State": "Disabled"}),
            celsius("Silent", None, Status={"State": "Enabled", "Health": "OK"}),
            celsius("Unplugged", -128),
            celsius("Freezing", 0),
        ]
    )
    site = mapped(tree)
    assert site.values() == {"Disabled": None, "Silent": None, "Unplugged": None, "Freezing": 0}
    thermal["Temperatures"][0].update(ReadingCelsius=45, Status={"State": "Enabled"})
    fitted = site.sensors()["Empty socket"]
    assert (fitted["value"], fitted["crit_high"], fitted["health"]) == (45, None, None)


def test_types_may_drift(mapped):
    tree, _ = with_thermal(
        Temperatures=[
            celsius("A", "41.5", MemberId=0),
            "junk",
            celsius("B", {"x": 1}, MemberId="1"),
            celsius("C", 30, UpperThresholdCritical="", Status="OK"),
        ]
    )
    tree.child(CHASSIS, "Power", PowerControl={"PowerConsumedWatts": 2517.80249023437})
    assert mapped(tree).values() == {
        "A": 41.5,
        "B": None,
        "C": 30,
        "Power": pytest.approx(2517.8, abs=0.01),
    }


def test_health_is_the_devices_made_worse_by_thresholds(mapped):
    limits = {"UpperThresholdNonCritical": 70, "UpperThresholdCritical": 80}
    tree, _ = with_thermal(
        Temperatures=[
            celsius("No status", 40),
            celsius("Null status", 40, Status={"Health": None, "State": None}),
            celsius("Warm", 75, Status={"Health": "OK"}, **limits),
            celsius("Said critical", 40, Status={"Health": "Critical"}, **limits),
            celsius("Fatal only", 95, UpperThresholdFatal=90),
            celsius("Zero limits", 40, **dict.fromkeys(limits, 0), LowerThresholdCritical=-128),
            celsius("Swapped", 40, UpperThresholdNonCritical=70, UpperThresholdCritical=6),
        ]
    )
    assert {name: row["health"] for name, row in mapped(tree).sensors().items()} == {
        "No status": None,
        "Null status": None,
        "Warm": "warning",
        "Said critical": "critical",
        "Fatal only": "critical",
        "Zero limits": None,
        "Swapped": "ok",
    }


def test_a_host_that_is_off_keeps_its_sensors_and_raises_no_alarm(mapped):
    tree, thermal = with_thermal(
        Temperatures=[celsius("CPU", 50, MemberId="0"), celsius("Inlet", 21, MemberId="1")],
        Fans=[{"Name": "Fan", "Reading": 5000, "LowerThresholdCritical": 500}],
    )
    dimm = tree.member(CHASSIS, "Sensors", "dimm", **sensor("DIMM", 35))
    site = mapped(tree)
    thermal["Fans"][0]["Reading"] = 0
    assert site.sensors()["Fan"]["health"] == "critical"

    tree[SYSTEM]["PowerState"] = "Off"
    thermal["Temperatures"] = [celsius("Inlet", 22, MemberId="0")]
    del tree[dimm]
    assert {name: (row["value"], row["health"]) for name, row in site.sensors().items()} == {
        "CPU": (None, None),
        "DIMM": (None, None),
        "Inlet": (22, None),
        "Fan": (0, None),
    }


@pytest.mark.parametrize("apart_by", ["SensorNumber", "MemberId", "PhysicalContext"])
def test_namesakes_stay_apart_when_the_array_is_reordered(mapped, apart_by):
    marks = ["CPU", "Memory", "Backplane"] if apart_by == "PhysicalContext" else [14, 15, 16]
    tree, thermal = with_thermal(
        Temperatures=[celsius("Temp", 40 + n, **{apart_by: mark}) for n, mark in enumerate(marks)]
    )
    site = mapped(tree)
    before = site.values()
    assert sorted(before.values()) == [40, 41, 42]
    thermal["Temperatures"].reverse()
    assert site.values() == before
    site.run("discover")
    assert site.values() == before
    thermal["Temperatures"].pop()
    assert site.values() == {name: None if v == 40 else v for name, v in before.items()}


@pytest.mark.parametrize(
    ("power", "draw"),
    [
        (
            {
                "PowerControl": [
                    {"Name": "CPU Sub-system Power", "PowerConsumedWatts": 90},
                    {"Name": "Server Power Control", "PowerConsumedWatts": 300},
                ],
                "PowerSupplies": [{"PowerInputWatts": 310}],
            },
            300,
        ),
        ({"PowerControl": [{"PhysicalContext": "PowerSupply", "PowerConsumedWatts": 324}]}, 324),
        ({"PowerControl": [{"Status": {"State": "Disabled"}, "PowerConsumedWatts": 100}]}, 100),
        ({"PowerControl": [{"Name": "CPU Power", "PowerConsumedWatts": 90}]}, None),
        (
            {
                "PowerControl": [{"PowerConsumedWatts": None}],
                "PowerSupplies": [
                    {"PowerInputWatts": 150, "PowerOutputWatts": 140},
                    {"PowerInputWatts": 160, "PowerOutputWatts": 150},
                    {"Status": ABSENT},
                ],
            },
            310,
        ),
        ({"PowerSupplies": [{"PowerInputWatts": 150}, {"PowerOutputWatts": 150}]}, None),
    ],
)
def test_the_draw_stands_for_the_whole_node_or_is_unknown(mapped, power, draw):
    tree = server()
    tree.child(CHASSIS, "Power", **power)
    assert mapped(tree).draw("bmc") == draw


def test_a_margin_is_not_the_hottest_temperature(mapped):
    tree, _ = with_thermal(Temperatures=[celsius("GPU", 35), celsius("GPU_TempLimit", 55)])
    assert mapped(tree).summary("bmc")["hottest_c"] == 35


@pytest.mark.parametrize(("age_s", "shown"), [(600, 600), (-600, 0), (10**9, 0)])
def test_a_plausible_time_stamp_gives_the_age_of_a_reading(mapped, age_s, shown):
    stamp = {"EID_47597": {"LastSensorUpdate": int((time.time() - age_s) * 1000)}}
    tree, _ = with_thermal(Temperatures=[celsius("CPU", 40)], Oem=stamp)
    assert mapped(tree).sensors()["CPU"]["age_s"] == pytest.approx(shown, abs=30)


@pytest.mark.parametrize("on_chassis", [True, False])
def test_a_processor_may_have_temperatures_under_its_makers_key(mapped, on_chassis):
    tree, _ = with_thermal(Temperatures=[celsius("Board GPU2 Temp", 34)] if on_chassis else [])
    gpu = tree.member(SYSTEM, "Processors", "Slot2", ProcessorType="GPU")
    tree[gpu]["Oem"] = {"Dell": {"ThermalMetrics": link(gpu + "/Oem/Heat")}}
    readings = {"Gpu Temperature": 34, "Gpu board Temperature": None, "Gpu Memory Temperature": 50}
    tree[gpu + "/Oem/Heat"] = {"Temperatures": [celsius(*each) for each in readings.items()]}
    site = mapped(tree)
    die = "Board GPU2 Temp" if on_chassis else "Gpu Temperature"
    assert site.values() == {die: 34, "Gpu Memory Temperature": 50}
    assert site.summary("bmc")["hottest_c"] == 50
