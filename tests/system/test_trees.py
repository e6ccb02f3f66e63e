"""Real captures and DMTF's mockups, replayed. They lie outside the repository, in ../shared. What
is expected is worked out here from each tree, with none of the program's rules of thumb."""

import json
from collections import Counter

import pytest
from simulator import REPOSITORY, Simulator
from trees import ROOT, Site

TREES = REPOSITORY.parent / "shared" / "redfish" / "trees"
NAMES = sorted(path.stem for path in TREES.glob("*.json"))
pytestmark = pytest.mark.skipif(not TREES.is_dir(), reason=f"there is no {TREES}")

ELEMENTS = {
    "Temperatures": ("temperature", "ReadingCelsius"),
    "Fans": ("fan", "Reading"),
    "Voltages": ("voltage", "ReadingVolts"),
}
READING_TYPES = {"Temperature": "temperature", "Voltage": "voltage", "Current": "current"}


class Capture:
    def __init__(self, name):
        self.name = name
        self.tree = json.loads((TREES / f"{name}.json").read_text())

    def get(self, body, *keys):
        for key in keys:
            body = self.tree.get(body.get(key, {}).get("@odata.id", "").rstrip("/"), {})
        return body

    def members(self, body, *keys):
        links = self.get(body, *keys).get("Members") or []
        bodies = (self.tree.get(link["@odata.id"].rstrip("/"), {}) for link in links)
        return [body for body in bodies if body and not is_absent(body)]

    def systems(self):
        return self.members(self.tree[ROOT], "Systems")

    def chassis(self):
        return self.members(self.tree[ROOT], "Chassis")

    def hosts(self):
        """By node name. A host is a system that can be switched."""
        hosts = [s for s in self.systems() if "#ComputerSystem.Reset" in s.get("Actions", {})]
        return {self.name if len(hosts) == 1 else f"{self.name}-{s['Id']}": s for s in hosts}

    def readings(self):
        """For the older and the newer sensor model, the (kind, value) of each fitted sensor."""
        older, newer = [], []
        for chassis in self.chassis():
            arrays = self.get(chassis, "Thermal") | self.get(chassis, "Power")
            for array, (kind, field) in ELEMENTS.items():
                older += [(kind, e.get(field)) for e in arrays.get(array, []) if not is_absent(e)]
            for body in self.members(chassis, "Sensors"):
                by_unit = {"Cel": "temperature", "RPM": "fan"}.get(body.get("ReadingUnits"))
                by_unit = "fan" if "Fan" in body["Id"] else by_unit
                kind = READING_TYPES.get(body.get("ReadingType"), by_unit)
                newer += [(kind, body.get("Reading"))] if kind else []
        return [[r for r in model if r[1] is not None] for model in (older, newer)]


def is_absent(body):
    return (body.get("Status") or {}).get("State") == "Absent"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    replays = [word for name in NAMES for word in ("--replay", TREES / f"{name}.json")]
    with Simulator(*replays) as simulator:
        yield Site.of_simulator(tmp_path_factory.mktemp("trees"), simulator)


@pytest.fixture(params=NAMES)
def capture(request):
    return Capture(request.param)


def test_nodes(site, capture):
    nodes = {name: row for name, row in site.nodes().items() if row["endpoint"] == capture.name}
    assert sorted(nodes) == sorted(capture.hosts())
    for name, system in capture.hosts().items():
        node = nodes[name]
        assert node["power"] == system["PowerState"].lower()
        for fact, field in ("model", "Model"), ("serial", "SerialNumber"):
            assert node[fact] == (system.get(field) or "").strip() or not system.get(field)
        memory = system.get("MemorySummary", {}).get("TotalSystemMemoryGiB")
        assert node["memory_gib"] == memory or memory is None
        processors = capture.members(system, "Processors")
        cores = sum(p["TotalCores"] for p in processors if p.get("ProcessorType", "CPU") == "CPU")
        assert node["cores"] == system.get("ProcessorSummary", {}).get("CoreCount", cores)


def test_readings_are_all_there_and_none_twice(site, capture):
    rows = site.rows("sensors", capture.name)
    assert len({(row["target"], row["sensor"]) for row in rows}) == len(rows)
    rows = [row for row in rows if "/Processors/" not in row["uri"]]
    shown = Counter((r["kind"], round(r["value"], 2)) for r in rows if r["value"] is not None)
    older, newer = (Counter((k, round(v, 2)) for k, v in model) for model in capture.readings())

    for kind in {kind for kind, _ in older + newer}:
        in_older, in_newer, in_shown = (
            Counter({key: n for key, n in counter.items() if key[0] == kind})
            for counter in (older, newer, shown)
        )
        if not in_older or not in_newer:
            assert not (in_older + in_newer) - in_shown, kind
            continue
        assert in_shown.total() >= max(in_older.total(), in_newer.total()), kind
        if capture.name.startswith(("dell", "cray")):
            # Here the newer model holds a twin of each older sensor.
            assert in_shown.total() == in_newer.total(), kind


def test_the_draw_is_the_figure_for_the_whole_machine(site, capture):
    totals = {
        "cray-ex235a": "/Chassis/Node0/Sensors/ChassisVoltageRegulator0InputPower",
        "nvidia-gb200": "/Chassis/Chassis_0/Sensors/Chassis_0_TotalHSC_Power_0",
    }
    for name, system in capture.hosts().items():
        if capture.name in totals:
            expected = capture.tree[ROOT + totals[capture.name]]["Reading"]
        else:
            home = {"home": system.get("Links", {}).get("Chassis", [{}])[0]}
            controls = capture.get(home, "home", "Power").get("PowerControl", [{}])
            expected = controls[0].get("PowerConsumedWatts")
        assert site.draw(name) == (expected and pytest.approx(expected, abs=0.01))
    assert capture.hosts() or site.rows("ls", "chassis", capture.name)


@pytest.mark.parametrize(
    ("name", "gpus"),
    [("nvidia-gb200", 4), ("supermicro-821ge", 8), ("cray-ex235a", 8), ("dell-r750", 1)],
)
def test_gpus_belong_to_the_host(site, name, gpus):
    assert len(site.parts("gpu", name)) == gpus
    assert {row["target"] for row in site.rows("sensors", name)} == {name}


def test_a_gpus_memory_may_be_the_hottest_and_signals_are_not_listed(site):
    values = site.values("dell-r750")
    assert values["Gpu Memory Temperature"] == site.summary("dell-r750")["hottest_c"] == 50
    assert None not in values.values()


def test_a_leak_and_ailing_parts_make_the_node_critical(site):
    rows = site.sensors("nvidia-gb200").values()
    assert {row["uri"].rsplit("/", 1)[1] for row in rows if row["health"] == "critical"} == {
        "Chassis_0_LeakDetector_1_ColdPlate",
        "HGX_CPU_0",
        "HGX_CPU_1",
        "HGX_BMC_0",
    }
    assert site.summary("nvidia-gb200")["health"] == "critical"
