"""The simulator's physical model, with its clock stopped and moved on by hand."""

import pytest
from simulator import Simulator
from simulator_client import CHASSIS, ROOT, Client, wait_until


def frozen(*arguments):
    return Simulator("--plaintext", "--sensor-model", "both", "--time-scale", 0, *arguments)


def after(simulator, seconds, **system):
    simulator.patch("n001", systems={"1": system}, advance_s=seconds)
    return Client(simulator).readings()


def test_the_seed_decides_the_readings():
    def history(seed):
        with frozen("--seed", seed) as simulator:
            return [after(simulator, 10) for _ in range(3)]

    assert history(5) == history(5)
    assert history(5) != history(6)


def test_more_load_gives_more_power_heat_and_fan_speed():
    with frozen() as simulator:
        idle, half, full = (after(simulator, 300, load=load) for load in (0, 0.5, 1))
    for name in ("Total Power", "CPU1 Temp", "Fan 1"):
        assert idle[name] < half[name] < full[name]
    assert 100 < idle["Total Power"] < 220 and 450 < full["Total Power"] < 700
    assert 30 < idle["CPU1 Temp"] < 55 and 60 < full["CPU1 Temp"] < 85


def test_power_follows_load_at_once_and_temperature_slowly():
    with frozen() as simulator:
        idle = after(simulator, 300, load=0)
        at_once, soon, settled = (after(simulator, seconds, load=1) for seconds in (0, 2, 300))
    assert at_once["Total Power"] > 2 * idle["Total Power"]
    assert idle["CPU1 Temp"] == at_once["CPU1 Temp"] < soon["CPU1 Temp"] < settled["CPU1 Temp"] - 8


def test_a_hot_chip_leaks_more():
    with frozen("--recs", 1) as simulator:

        def node_watts():
            simulator.patch("recs1", systems={"b1n01": {"load": 0.2}}, advance_s=300)
            power = Client(simulator, "recs1").get(
                CHASSIS + "/Baseboards/b1/ComputerSystems/b1n01/Power"
            )
            return power["PowerControl"][0]["PowerConsumedWatts"]

        cool_w = node_watts()
        simulator.fault("recs1", "overheat")
        assert node_watts() > cool_w * 1.05


def test_energy_is_power_over_time_however_long_nobody_looked():
    with frozen() as simulator:
        before, later = after(simulator, 300, load=0.5), after(simulator, 86400)
    assert later["Energy"] - before["Energy"] == pytest.approx(before["Total Power"] * 0.024, 0.02)


def test_a_host_that_is_off_draws_standby_power_and_has_no_cpu_reading():
    with frozen() as simulator:
        off = after(simulator, 1, power="Off")
        assert Client(simulator).get(CHASSIS)["Status"]["Health"] == "OK"
    assert 0 < off["Total Power"] < 20
    assert (off["CPU1 Temp"], off["Fan 1"]) == (None, None)


def test_both_sensor_models_agree():
    with frozen() as simulator:
        client = Client(simulator)
        modern, thermal = client.readings(), client.get(CHASSIS + "/Thermal")
    assert {one["Name"]: one["ReadingCelsius"] for one in thermal["Temperatures"]} == {
        name: value for name, value in modern.items() if name.endswith("Temp")
    }


def test_the_model_runs_on_the_clock():
    with Simulator("--sensor-model", "modern", "--time-scale", 1000) as simulator:
        client = Client(simulator)
        start_kwh = client.readings()["Energy"]
        wait_until(lambda: client.readings()["Energy"] > start_kwh + 0.005)


def test_a_rack_is_warmer_at_the_top_and_its_pdu_sees_it_all():
    with frozen("--racks", 1) as simulator:
        pdu = Client(simulator, "r1pdu1")
        machines = [Client(simulator, b["name"]) for b in simulator.bmcs if b["kind"] != "pdu"]
        inlets = [
            m.get(CHASSIS + "/Thermal")["Temperatures"][0]["ReadingCelsius"] for m in machines
        ]
        assert inlets == sorted(inlets) and inlets[-1] - inlets[0] > 4

        watts = [
            m.get(CHASSIS + "/Power")["PowerControl"][0]["PowerConsumedWatts"] for m in machines
        ]
        metrics = pdu.get(ROOT + "/PowerEquipment/RackPDUs/1/Metrics")
        assert metrics["PowerWatts"]["Reading"] == pytest.approx(sum(watts), abs=2)

        minute = []
        for _ in range(12):
            simulator.patch("all", advance_s=5)
            minute.append(pdu.readings()["Total Power"])
        assert max(minute) > 1.15 * min(minute)
