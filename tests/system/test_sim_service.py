"""The simulator as a program and as a Redfish service."""

import re
import signal
import socket
import ssl
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from simulator import REPOSITORY, Simulator, simulator_program
from simulator_client import CHASSIS, ROOT, SESSIONS, SYSTEM, Client, basic, message_id, wait_until

OEM = "EID_47597"


@pytest.fixture
def sim():
    with Simulator("--servers", 3, "--power-delay", 0, "--max-sessions", 2) as simulator:
        yield simulator


def run(*arguments):
    return subprocess.run(
        [simulator_program(), *arguments], capture_output=True, text=True, timeout=30, check=False
    )


def cpu_seconds(simulator):
    return int(Path(f"/proc/{simulator.process.pid}/schedstat").read_text().split()[0]) / 1e9


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--servers", "many"], "--servers"),
        (["--carriers", "10"], "from 1 to 9"),
        (["--latency", "soon"], "--latency"),
        (["--time-scale", "nan"], "--time-scale"),
        (["--sensor-model", "new"], "legacy, modern, both, mixed"),
        (["--fault", "melt"], "the faults are hang"),
        (["--fault", "busy"], "needs a number"),
        (["--fault", "hang=7"], "takes no number"),
        (["--fault", "n002:hang"], "no BMC is named n002"),
        (["--servers", "2", "--port", "65535"], "past 65535"),
        (["--colour"], "--colour"),
    ],
)
def test_bad_options_are_explained(arguments, complaint):
    result = run(*arguments)
    assert (result.returncode, result.stdout) == (2, "")
    assert complaint in result.stderr


def test_the_manual_has_every_option_and_fault():
    manual = (REPOSITORY / "man/rackhelm-sim.1.scd").read_text()
    options = re.findall(r"^ +(?:-h, )?(--[a-z-]+)", run("--help").stdout, re.MULTILINE)
    faults = re.search(r"the faults are (.*) \[", run("--fault", "?").stderr)[1].split(", ")
    assert "--racks" in options and "hang" in faults
    assert [name for name in options + faults if f"*{name}*" not in manual] == []


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_ends_it_cleanly_with_clients_waiting(sim, stop):
    sim.fault("n001", "hang")
    hung = Client(sim).connect()
    hung.request("GET", ROOT)
    with socket.create_connection(("127.0.0.1", Client(sim, "n002").url.port)):
        wait_until(lambda: sim.stats()["connections"] == 2 and sim.stats()["requests"] == 1)
        sim.process.send_signal(stop)
        assert sim.process.wait(10) == 0
    hung.close()


def test_a_taken_port_is_reported(sim):
    port = Client(sim).url.port
    result = run("--port", str(port))
    assert result.returncode == 1
    assert f"127.0.0.1:{port}" in result.stderr


def test_the_certificate_verifies_against_the_ca(tmp_path):
    with Simulator("--ca-out", tmp_path / "ca.pem") as simulator:
        context = ssl.create_default_context(cafile=tmp_path / "ca.pem")
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        client = Client(simulator, context=context)
        assert client.status(ROOT) == 200
        context.maximum_version = ssl.TLSVersion.TLSv1_2
        with socket.create_connection(("127.0.0.1", client.url.port)) as plain:
            context.wrap_socket(plain, server_hostname="localhost").close()


def test_a_stalled_handshake_costs_no_cpu(sim):
    incoming, outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
    with pytest.raises(ssl.SSLWantReadError):
        Client(sim).context.wrap_bio(incoming, outgoing).do_handshake()
    with socket.create_connection(("127.0.0.1", Client(sim).url.port)) as stalled:
        stalled.sendall(outgoing.read())
        assert stalled.recv(1)
        before = cpu_seconds(sim)
        time.sleep(0.3)
        assert cpu_seconds(sim) - before < 0.05


def test_latency_delays_each_request_but_no_other():
    with Simulator("--servers", 60, "--latency", "500ms") as simulator:
        started = time.monotonic()
        with ThreadPoolExecutor(60) as pool:
            states = list(pool.map(lambda b: Client(simulator, b["name"]).power(), simulator.bmcs))
        assert states == ["On"] * 60
        assert 0.5 <= time.monotonic() - started < 10


def test_every_link_of_every_kind_of_device_leads_to_its_resource():
    expected = {
        "r1n01": {"Thermal", "Power", "Drive", "Memory", "PCIeDevice", "Manager", "TaskService"},
        "r1n02": {"Sensor", "Fan", "PowerSupplyMetrics", "ThermalMetrics", "EnvironmentMetrics"},
        "r1box1": {"Baseboard", "HSLLInterface", "Processor", "EthernetInterface", "PCIeDevice"},
        "r1pdu1": {"PowerDistribution", "PowerDistributionMetrics", "Sensor"},
    }
    with Simulator("--racks", 1, "--plaintext") as simulator:
        for name, types in expected.items():
            tree = Client(simulator, name).crawl()
            assert all(body["@odata.id"] == path for path, body in tree.items())
            assert types <= {body["@odata.type"].rsplit(".", 1)[1] for body in tree.values()}


def test_only_the_root_is_public(sim):
    client = Client(sim)
    assert client.status(ROOT + "/", auth={}) == 200
    assert client.status(ROOT + "?$expand=.", auth={}) == 401
    assert client.status(SYSTEM, auth={}) == 401
    assert client.status(SYSTEM, auth=basic("admin", "guess")) == 401
    assert client.login("guess").status == 401
    assert [sim.stats(name)["failed_logins"] for name in ("n001", "n002", None)] == [2, 0, 2]


def test_the_login_can_be_chosen_and_changed(tmp_path):
    (tmp_path / "secret").write_text("a:b c\n")
    arguments = ["--user", "ops", "--password-file", tmp_path / "secret"]
    with Simulator(*arguments, password="a:b c") as simulator:
        client = Client(simulator)
        assert client.status(SYSTEM) == 200
        simulator.patch("all", password="next")
        assert client.status(SYSTEM) == 401
        assert client.status(SYSTEM, auth=basic("ops", "next")) == 200


def test_sessions_are_limited_and_belong_to_one_bmc(sim):
    client = Client(sim)
    first, second, third = client.login(), client.login(), client.login()
    assert (first.status, second.status, third.status) == (201, 201, 503)
    assert message_id(third) == "SessionLimitExceeded"

    token = {"X-Auth-Token": first.headers["X-Auth-Token"]}
    assert client.status(SYSTEM, auth=token) == 200
    assert Client(sim, "n002").status(SYSTEM, auth=token) == 401
    assert client.send("DELETE", first.headers["Location"], auth=token).status == 204
    assert client.status(SYSTEM, auth=token) == 401
    assert client.members(SESSIONS) == [second.headers["Location"]]
    assert client.login().status == 201
    assert (sim.stats("n001")["sessions"], sim.stats("n001")["sessions_created"]) == (2, 3)


def test_the_log_shows_requests_but_no_password(sim):
    client = Client(sim)
    client.send("PATCH", SYSTEM, {"IndicatorLED": "Lit"}, client.token(), {"If-Match": "*"})
    login, write = sim.stats("n001")["log"]
    assert login["body"] == {"UserName": "admin", "Password": None}
    assert login["time"] <= write.pop("time") <= time.monotonic()
    assert write == {
        "method": "PATCH",
        "path": SYSTEM,
        "status": 204,
        "auth": "token",
        "body": {"IndicatorLED": "Lit"},
        "if_match": "*",
    }
    sim.patch("n001", clear_log=True)
    assert sim.stats("n001")["log"] == []


def test_etags_guard_reads_and_writes(sim):
    client = Client(sim)
    etag = client.send("GET", SYSTEM).headers["ETag"]
    assert client.status(SYSTEM, headers={"If-None-Match": etag}) == 304
    change = {"Boot": {"BootSourceOverrideTarget": "Pxe"}}
    assert client.send("PATCH", SYSTEM, change, headers={"If-Match": etag}).status == 204
    assert client.get(SYSTEM)["Boot"]["BootSourceOverrideTarget"] == "Pxe"
    assert client.send("PATCH", SYSTEM, change, headers={"If-Match": etag}).status == 412


@pytest.mark.parametrize(
    ("method", "path", "body", "status"),
    [
        ("GET", SYSTEM + "/Memory/9", None, 404),
        ("GET", ROOT + "/%ff%zz", None, 404),
        ("GET", SYSTEM + "?$expand=.($levels=9)", None, 400),
        ("GET", SYSTEM + "?$select=Id", None, 501),
        ("DELETE", SYSTEM, None, 405),
        ("PATCH", SYSTEM, "{", 400),
        ("PATCH", SYSTEM, {"IndicatorLED": 3}, 400),
        ("PATCH", SYSTEM, {"PowerState": "Off"}, 400),
        ("POST", SESSIONS, {"UserName": "admin"}, 400),
        ("POST", SYSTEM + "/Actions/ComputerSystem.Reset", {"ResetType": "Off"}, 400),
        ("POST", SYSTEM + "/Actions/ComputerSystem.Reset", {}, 400),
    ],
)
def test_bad_requests_get_a_redfish_error(sim, method, path, body, status):
    reply = Client(sim).send(method, path, body)
    assert reply.status == status
    assert message_id(reply)
    assert Client(sim).power() == "On"


def test_the_control_api_refuses_bad_input(sim):
    for fields in ({"latency_ms": -1}, {"faults": {"melt": True}}, {"systems": {"2": {}}}):
        with pytest.raises(AssertionError, match="400"):
            sim.patch("n001", **fields)
    with pytest.raises(AssertionError, match="404"):
        sim.stats("n004")


def test_expand_follows_the_kind_and_depth_asked_for(sim):
    client = Client(sim)
    below = client.get(SYSTEM + "?$expand=.($levels=2)")
    assert below["Processors"]["Members"][1]["Id"] == "CPU2"
    assert below["Links"]["Chassis"] == [{"@odata.id": CHASSIS}]
    beside = client.get(SYSTEM + "?%24expand=~")
    assert beside["Links"]["Chassis"][0]["ChassisType"] == "RackMount"
    assert list(beside["Processors"]) == ["@odata.id"]


def test_mixed_gives_each_sensor_model_in_turn(sim):
    offered = [
        (
            Client(sim, name).status(CHASSIS + "/Thermal"),
            Client(sim, name).status(CHASSIS + "/Sensors"),
        )
        for name in ("n001", "n002", "n003")
    ]
    assert offered == [(200, 404), (404, 200), (200, 200)]


def test_a_system_can_be_swapped_and_pulled(sim):
    client = Client(sim)
    sim.patch("n001", systems={"1": {"serial": "NEW1", "power": "Off"}})
    assert (client.get(SYSTEM)["SerialNumber"], client.power()) == ("NEW1", "Off")
    sim.patch("n001", systems={"1": {"present": False}})
    assert (client.members(ROOT + "/Systems"), client.status(SYSTEM)) == ([], 404)


@pytest.mark.parametrize(
    ("before", "kind", "status", "after", "boots"),
    [
        ("Off", "On", 204, "On", True),
        ("Off", "PushPowerButton", 204, "On", True),
        ("Off", "ForceOff", 204, "Off", False),
        ("Off", "ForceRestart", 409, "Off", False),
        ("On", "On", 204, "On", False),
        ("On", "Nmi", 204, "On", False),
        ("On", "GracefulShutdown", 204, "Off", False),
        ("On", "PushPowerButton", 204, "Off", False),
        ("On", "GracefulRestart", 204, "On", True),
        ("On", "ForceRestart", 204, "On", True),
        ("On", "PowerCycle", 204, "On", True),
    ],
)
def test_reset(sim, before, kind, status, after, boots):
    client = Client(sim)
    sim.patch("n001", systems={"1": {"power": before}})
    last_reset = client.get(SYSTEM)["LastResetTime"]
    assert client.reset(kind).status == status
    assert client.power() == after
    assert (client.get(SYSTEM)["LastResetTime"] > last_reset) == boots


def test_a_power_change_takes_time():
    with Simulator("--servers", 3, "--power-delay", "1h") as simulator:
        off, on, restart = (Client(simulator, bmc["name"]) for bmc in simulator.bmcs)
        simulator.patch("n002", systems={"1": {"power": "Off"}})
        off.reset("ForceOff")
        on.reset("On")
        restart.reset("ForceRestart")
        assert [one.power() for one in (off, on, restart)] == ["PoweringOff", "PoweringOn", "On"]
        assert restart.get(SYSTEM)["BootProgress"]["LastState"] == "MemoryInitializationStarted"
    with Simulator("--power-delay", "50ms") as simulator:
        started = time.monotonic()
        Client(simulator).reset("PowerCycle")
        wait_until(lambda: Client(simulator).power() == "On")
        assert time.monotonic() - started >= 0.1


def test_a_recs_box_has_its_makers_shape():
    with Simulator("--recs", 1, "--plaintext") as simulator:
        client = Client(simulator, "recs1")
        root = client.get(ROOT)
        assert not {"Managers", "SessionService", "Tasks"} & set(root)
        assert client.login().status == 404
        assert len(client.members(root["Oem"][OEM]["Baseboards"]["@odata.id"])) == 4

        nodes = [client.get(path) for path in client.members(ROOT + "/Systems")]
        assert len(nodes) == 3 + 16 + 16 + 3
        assert nodes[0]["@odata.id"] == CHASSIS + "/Baseboards/b1/ComputerSystems/b1n01"
        assert client.status(CHASSIS + "/Baseboards/b2/ComputerSystems/b1n01") == 404
        assert client.get(nodes[0]["Oem"][OEM]["Thermal"]["@odata.id"])["Temperatures"]
        kinds = {
            client.get(path)["ProcessorType"]
            for node in nodes
            for path in client.members(node["Processors"]["@odata.id"])
        }
        assert kinds == {"CPU", "GPU", "FPGA"}


def test_a_baseboard_reset_reaches_its_own_microservers():
    arguments = ["--recs", 1, "--carriers", 9, "--carrier-mix", "low-power", "--power-delay", 0]
    with Simulator(*arguments, "--long-ids") as simulator:
        client = Client(simulator, "recs1")
        assert client.reset("ForceOff", client.members(ROOT + "/Baseboards")[1]).status == 204
        systems = simulator.stats("recs1")["systems"]
        off = [name for name, system in systems.items() if system["power"] == "Off"]
        assert (len(systems), len(off)) == (144, 16)
        assert all(re.fullmatch(r"RCU_\d{14}_BB_2_\d+", name) for name in off)


def test_the_demo_hall_fits_its_racks_and_has_two_faults():
    with Simulator("--racks", 3, "--plaintext") as simulator:
        units = [(b["rack"], b["u"] + i) for b in simulator.bmcs for i in range(b["height"])]
        assert len(set(units)) == len(units)
        assert all(1 <= u <= 42 for _, u in units)
        for rack in ("r1", "r2", "r3"):
            kinds = {bmc["kind"] for bmc in simulator.bmcs if bmc["rack"] == rack}
            assert kinds == {"server", "recs", "pdu"}

        for _ in range(8):
            chassis = {b["name"]: Client(simulator, b["name"]).get(CHASSIS) for b in simulator.bmcs}
            health = {name: one["Status"]["Health"] for name, one in chassis.items()}
            unwell = {name: value for name, value in health.items() if value != "OK"}
            assert unwell == {"r1n03": "Warning", "r1n07": "Critical"}
            simulator.patch("all", advance_s=17)
        assert {one["PowerState"] for one in chassis.values()} == {"On", "Off"}
