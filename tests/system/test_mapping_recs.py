"""A RECS|Box on the simulator: chassis, baseboards and microservers with their own sensors."""

import pytest
from simulator import Simulator
from simulator_client import Client
from trees import ROOT, Site

OEM = "EID_47597"


@pytest.fixture(scope="module", params=[[], ["--long-ids"]], ids=["short ids", "long ids"])
def box(request, tmp_path_factory):
    with Simulator("--recs", 1, "--time-scale", 0, *request.param) as simulator:
        site = Site.of_simulator(tmp_path_factory.mktemp("recs"), simulator)
        client = Client(simulator, "recs1")
        yield simulator, site, lambda link: client.get(link["@odata.id"])


def systems_of(get):
    return [get(link) for link in get({"@odata.id": ROOT + "/Systems"})["Members"]]


def test_microservers_sit_in_the_slots_of_their_baseboards(box):
    _, site, get = box
    systems = systems_of(get)
    assert sorted(site.nodes()) == sorted(f"recs1-{system['Id']}" for system in systems)
    for system in systems:
        board = get(system["Oem"][OEM]["Baseboard"])
        siblings = [link["@odata.id"] for link in get(board["ComputerSystems"])["Members"]]
        slot = siblings.index(system["@odata.id"]) + 1
        assert site.place(f"recs1-{system['Id']}") == (f"recs1-{board['Id']}", slot)
        assert site.place(f"recs1-{board['Id']}") == ("recs1", board["BladeSlot"])


def test_architecture_and_accelerator_come_from_the_processors(box):
    _, site, get = box
    nodes, seen = site.nodes(), set()
    for system in systems_of(get):
        processors = {
            body["ProcessorType"]: body for body in map(get, get(system["Processors"])["Members"])
        }
        architecture = processors.pop("CPU")["ProcessorArchitecture"].lower()
        expected = (architecture, next(iter(processors), "").lower() or None)
        node = nodes[f"recs1-{system['Id']}"]
        assert (node["architecture"], node["accelerator"]) == expected
        seen.update(expected)
    assert seen == {"x86", "arm", "gpu", "fpga", None}


def test_each_microserver_has_the_readings_under_its_oem_key(box):
    _, site, get = box
    shown = {(row["target"], row["sensor"]): row["value"] for row in site.rows("sensors")}
    for system in systems_of(get):
        name = f"recs1-{system['Id']}"
        power, thermal = (get(system["Oem"][OEM][key]) for key in ("Power", "Thermal"))
        expected = {t["Name"]: t["ReadingCelsius"] for t in thermal["Temperatures"]}
        expected |= {v["Name"]: v["ReadingVolts"] for v in power["Voltages"]}
        expected |= {c["Name"]: c["PowerConsumedWatts"] for c in power["PowerControl"]}
        own = {sensor: value for (target, sensor), value in shown.items() if target == name}
        assert own == pytest.approx(expected)
    assert site.draw(name) == pytest.approx(power["PowerControl"][0]["PowerConsumedWatts"])


def test_power_status_is_one_request_for_each_node(box):
    simulator, site, get = box
    uris = sorted(system["@odata.id"] for system in systems_of(get))
    simulator.patch("recs1", clear_log=True)
    site.run("power", "status")
    assert sorted(entry["path"] for entry in simulator.stats("recs1")["log"]) == uris


def test_the_three_sensor_models_of_a_server_give_the_same_temperatures_and_draw(tmp_path):
    seen = []
    for model in "legacy", "modern", "both":
        with Simulator("--sensor-model", model, "--time-scale", 0) as simulator:
            (tmp_path / model).mkdir()
            site = Site.of_simulator(tmp_path / model, simulator)
            rows = site.rows("sensors")
            temperatures = {r["sensor"]: r["value"] for r in rows if r["kind"] == "temperature"}
            seen.append((temperatures, sum(r["kind"] == "fan" for r in rows), site.draw("n001")))
    assert all(seen[0]) and seen[0] == seen[1] == seen[2]
