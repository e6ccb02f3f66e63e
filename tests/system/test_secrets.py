"""Passwords come by reference, and show up nowhere."""

import base64

import pytest


def add(rackhelm, name, server, *source):
    rackhelm.run("endpoint", "add", name, server.url, "--user", "admin", *source)


@pytest.mark.parametrize(
    "content", [b"p\xc3\xa4ss: w", b"p\xc3\xa4ss: w\r\n", b"\xef\xbb\xbfp\xc3\xa4ss: w\nnotes\n"]
)
def test_a_password_file_is_read_as_people_save_it(rackhelm, bmc, content):
    bmc.password = "päss: w"
    rackhelm.password_file.write_bytes(content)
    rackhelm.run("discover")
    assert rackhelm.column("power", "power", "status") == ["on"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "is empty"), ("simulated".encode("utf-16"), "not UTF-8"), (b"x" * 5000, "longer than")],
)
def test_an_unusable_password_file_costs_no_try(rackhelm, bmc, content, cause):
    rackhelm.password_file.write_bytes(content)
    assert cause in rackhelm.fails("secret", "discover")
    assert bmc.failed_logins == 0


def test_a_password_from_the_environment(rackhelm, serve):
    add(rackhelm, "n1", serve(), "--password-env", "BMC_PASSWORD")
    assert "it is not set" in rackhelm.fails("secret", "discover")
    rackhelm.env["BMC_PASSWORD"] = "simulated"
    rackhelm.run("discover")


def test_a_password_command_runs_once_for_all_who_share_it(rackhelm, serve):
    for name in ("n1", "n2", "n3"):
        add(rackhelm, name, serve(), "--password-command", "echo ran >> runs; cat password")
    rackhelm.run("discover")
    assert (rackhelm.folder / "runs").read_text() == "ran\n"


def test_a_failing_password_command_is_quoted(rackhelm, serve):
    add(rackhelm, "n1", serve(), "--password-command", "echo vault is sealed >&2; exit 3")
    assert "status 3: vault is sealed" in rackhelm.fails("secret", "discover")


def test_a_hung_password_command_ends_with_the_timeout(rackhelm, serve):
    add(rackhelm, "n1", serve(), "--password-command", "exec sleep 1000")
    rackhelm.fails("timeout", "discover", "--timeout=1s")


def test_no_secret_reaches_the_output_or_the_database(rackhelm, bmc):
    tokens = []
    bmc.on("DELETE", None, lambda request: tokens.append(request.headers["x-auth-token"]))
    rackhelm.password_file.write_text("mistyped\n")
    runs = [rackhelm.run("-v", "discover", status=1)]
    rackhelm.password_file.write_text("simulated\n")
    for command in ("discover", "power off n1 -y", "endpoint list", "show n1", "endpoint dump n1"):
        runs.append(rackhelm.run("-v", *command.split()))
    seen = "".join(run.stdout + run.stderr for run in runs).encode()
    assert b'Reset {"ResetType":"ForceOff"} -> 204 (basic' in seen
    seen += b"".join(path.read_bytes() for path in rackhelm.folder.glob("rackhelm.db*"))
    for secret in ["simulated", "mistyped", base64.b64encode(b"admin:simulated").decode(), *tokens]:
        assert secret.encode() not in seen


def test_a_password_in_a_url_is_refused_and_not_repeated(rackhelm):
    arguments = ("endpoint", "add", "n1", "https://a:hunter2@127.0.0.1", "--user=a")
    assert "hunter2" not in rackhelm.fails("bad-value", *arguments, "--password-env=P", status=2)
