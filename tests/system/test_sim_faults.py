"""Each fault of the simulator does what its manual says."""

import http.client

import pytest
from simulator import Simulator
from simulator_client import CHASSIS, ROOT, SYSTEM, Client, message_id, wait_until


@pytest.fixture
def sim():
    arguments = ["--servers", 2, "--sensor-model", "both", "--power-delay", 0, "--time-scale", 0]
    with Simulator(*arguments) as simulator:
        yield simulator


@pytest.fixture
def client(sim):
    return Client(sim)


def test_faults_from_the_command_line_reach_the_bmcs_named():
    with Simulator("--servers", 11, "--fault", "n01?:busy=2", "--fault", "no-basic") as simulator:
        assert simulator.stats("n009")["faults"] == {"no-basic": True}
        assert simulator.stats("n011")["faults"] == {"no-basic": True, "busy": 2}


def test_hang(sim, client):
    sim.fault("n001", "hang")
    with pytest.raises(TimeoutError):
        Client(sim, timeout=0.3).power()
    assert Client(sim, "n002").power() == "On"
    wait_until(lambda: sim.stats("n001")["connections"] == 0)
    sim.fault("n001", "hang", None)
    assert client.power() == "On"


def test_down(sim, client):
    kept = client.connect()
    kept.connect()
    sim.fault("n001", "down")
    assert kept.sock.recv(1) == b""
    kept.close()
    with pytest.raises(ConnectionRefusedError):
        client.power()
    sim.fault("n001", "down", None)
    assert client.power() == "On"


def test_new_key(sim, client):
    def certificate():
        connection = client.connect()
        connection.connect()
        with connection.sock:
            return connection.sock.getpeercert(binary_form=True)

    usual = certificate()
    sim.fault("n001", "new-key")
    assert certificate() != usual
    sim.fault("n001", "new-key", None)
    assert certificate() == usual


def test_flaky(sim, client):
    sim.fault("n001", "flaky", 3)
    assert [client.status(SYSTEM) for _ in range(6)] == [200, 200, 503] * 2


def test_busy(sim, client):
    sim.fault("n001", "busy", 2)
    assert client.login().status == 201
    assert message_id(client.reset("ForceOff")) == "InvalidOperationForSystemState"
    assert (client.reset("ForceOff").status, client.power()) == (400, "On")
    assert (client.reset("ForceOff").status, client.power()) == (204, "Off")


def test_ignore_reset(sim, client):
    sim.fault("n001", "ignore-reset")
    assert client.reset("ForceOff").status == 204
    assert sim.stats("n001")["systems"] == {"1": {"power": "On", "resets": ["ForceOff"]}}


def test_ignore_graceful(sim, client):
    sim.fault("n001", "ignore-graceful")
    assert (client.reset("GracefulShutdown").status, client.power()) == (204, "On")
    assert (client.reset("ForceOff").status, client.power()) == (204, "Off")


def test_drop_reset_reply(sim, client):
    sim.fault("n001", "drop-reset-reply")
    with pytest.raises(http.client.RemoteDisconnected):
        client.reset("ForceOff")
    assert client.power() == "Off"


@pytest.mark.parametrize(
    ("fault", "status", "state", "power"),
    [("reset-task", 204, "Completed", "Off"), ("reset-task-fails", 500, "Exception", "On")],
)
def test_reset_task(sim, client, fault, status, state, power):
    sim.fault("n001", fault)
    reply = client.reset("ForceOff")
    assert (reply.status, reply.body["TaskState"]) == (202, "Running")
    assert client.status(reply.headers["Location"]) == status
    assert client.get(reply.body["@odata.id"])["TaskState"] == state
    assert client.power() == power


def test_a_task_runs_as_long_as_the_power_change():
    with Simulator("--power-delay", "1h", "--fault", "reset-task") as simulator:
        client = Client(simulator)
        assert client.status(client.reset("ForceOff").headers["Location"]) == 202


def test_no_basic(sim, client):
    sim.fault("n001", "no-basic")
    assert (client.status(SYSTEM), client.status(SYSTEM, auth=client.token())) == (401, 200)
    assert sim.stats("n001")["failed_logins"] == 0


def test_no_sessions(sim, client):
    sim.fault("n001", "no-sessions")
    root = client.get(ROOT)
    assert "SessionService" not in root and "Sessions" not in root["Links"]
    assert (client.login().status, client.status(SYSTEM)) == (404, 200)


def test_expire_sessions(sim, client):
    token = client.token()
    sim.fault("n001", "expire-sessions")
    assert (client.status(SYSTEM, auth=token), client.status(SYSTEM, auth=client.token())) == (
        401,
        200,
    )
    sim.fault("n001", "expire-sessions", 2)
    token = client.token()
    assert [client.status(SYSTEM, auth=token) for _ in range(3)] == [200, 200, 401]


def test_lockout(sim, client):
    sim.fault("n001", "lockout", 2)
    passwords = ["wrong", "simulated", "wrong", "wrong", "simulated"]
    assert [client.login(password).status for password in passwords] == [401, 201, 401, 401, 401]
    assert client.status(SYSTEM) == 401
    sim.fault("n001", "lockout", None)
    assert client.status(SYSTEM) == 200


def test_no_expand(sim, client):
    sim.fault("n001", "no-expand")
    assert "ProtocolFeaturesSupported" not in client.get(ROOT)
    assert client.status(ROOT + "/Systems?$expand=.") == 501


def test_page_size(sim, client):
    sim.fault("n001", "page-size", 3)
    pages, link = [], SYSTEM + "/Memory?$expand=."
    while link:
        page = client.get(link)
        assert page["Members@odata.count"] == 8
        pages.append("".join(member["Id"] for member in page["Members"]))
        link = page.get("Members@odata.nextLink")
    assert pages == ["123", "456", "78"]


def test_fan_failure(sim, client):
    sim.patch("n001", systems={"1": {"load": 0.9}}, faults={"fan-failure": True}, advance_s=120)
    sensors = client.sensors()
    critical = {name for name, one in sensors.items() if one["Status"]["Health"] == "Critical"}
    assert critical == {"Fan 1", "CPU1 Temp"}
    assert sensors["Fan 1"]["Reading"] == 0
    assert sensors["Fan 2"]["Reading"] > 17000
    assert client.get(SYSTEM)["Status"]["Health"] == "Critical"


def test_psu_failure(sim, client):
    sim.fault("n001", "psu-failure")
    power = client.get(CHASSIS + "/Power")
    supplies = [(one["Status"]["Health"], one["PowerInputWatts"]) for one in power["PowerSupplies"]]
    assert supplies == [("OK", power["PowerControl"][0]["PowerConsumedWatts"]), ("Critical", 0)]
    assert client.get(SYSTEM)["Status"]["Health"] == "Warning"


def test_overheat(sim, client):
    sim.patch("n001", systems={"1": {"load": 0.9}}, faults={"overheat": True})
    assert client.sensors()["Inlet Temp"]["Status"]["Health"] == "Critical"
    sim.patch("n001", advance_s=120)
    assert 95 < client.readings()["CPU2 Temp"] < 115
    sim.patch("n001", faults={"overheat": None}, advance_s=120)
    assert client.get(SYSTEM)["Status"]["Health"] == "OK"


def test_sensor_dropout(sim, client):
    sim.fault("n001", "sensor-dropout")
    silent = {
        name: one["Status"] for name, one in client.sensors().items() if one["Reading"] is None
    }
    assert silent == {"CPU1 Temp": {"State": "Enabled", "Health": None}}
