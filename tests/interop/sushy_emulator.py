"""Runs OpenStack's Redfish emulator, from the venv that "./bootstrap interop" makes."""

import base64
import json
import os
import re
import ssl
import subprocess
import time
import urllib.request
from pathlib import Path

BUILD = Path(os.environ.get("RACKHELM_BUILD", Path(__file__).resolve().parents[2] / "build"))
VENV = BUILD / "venv-interop"
USER = "ops"
PASSWORD = "correct horse"

# The emulator runs its configuration as Python.
CONFIG = """
import bcrypt, logging, pathlib, random

logging.basicConfig(level=logging.INFO)
# A power change takes it 1 to 11 s; with this seed the first few take 3 or 4.
random.seed(117)

SUSHY_EMULATOR_LISTEN_IP = "127.0.0.1"
SUSHY_EMULATOR_LISTEN_PORT = 0
SUSHY_EMULATOR_STATE_DIR = "state"
SUSHY_EMULATOR_FAKE_SYSTEMS = {systems!r}
SUSHY_EMULATOR_AUTH_FILE = "htpasswd"
digest = bcrypt.hashpw({password!r}, bcrypt.gensalt(4))
pathlib.Path("htpasswd").write_bytes({user!r} + b":" + digest)
"""


def system_id(index):
    return f"00000000-0000-4000-8000-{index:012}"


class SushyEmulator:
    """One emulated BMC with Basic authentication, and a system for each power state given."""

    def __init__(self, folder, power_states, tls=True):
        folder.mkdir()
        systems = [
            {
                "uuid": system_id(index),
                "name": f"fake{index}",
                "power_state": power_state,
                "nics": [{"mac": f"02:00:00:00:00:{index:02x}"}],
            }
            for index, power_state in enumerate(power_states)
        ]
        (folder / "emulator.conf").write_text(
            CONFIG.format(systems=systems, user=USER.encode(), password=PASSWORD.encode())
        )
        command = [VENV / "bin/sushy-emulator", "--fake", "--config", "emulator.conf"]
        self.certificate = None
        if tls:
            self.certificate = make_certificate(folder)
            command += ["--ssl-certificate", self.certificate, "--ssl-key", "key.pem"]
        self.log = folder / "log"
        with self.log.open("w") as log:
            self.process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
        self.url = None

    def wait_until_listening(self):
        deadline = time.monotonic() + 120
        while not (found := re.search(r"Running on (\S+:\d+)", self.log.read_text())):
            assert self.process.poll() is None, self.log.read_text()
            assert time.monotonic() < deadline, self.log.read_text()
            time.sleep(0.05)
        self.url = found[1]

    def stop(self):
        self.process.kill()
        self.process.wait()

    def get(self, path):
        login = base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()
        request = urllib.request.Request(
            self.url + path, headers={"Authorization": f"Basic {login}"}
        )
        opener = urllib.request.build_opener(
            urllib.request.ProxyHandler({}),
            urllib.request.HTTPSHandler(
                context=ssl.create_default_context(cafile=self.certificate)
            ),
        )
        with opener.open(request, timeout=60) as reply:
            return json.load(reply)

    def system(self, index=0):
        return self.get(f"/redfish/v1/Systems/{system_id(index)}")

    def resets(self):
        """The ResetType of each reset that it has accepted."""
        return re.findall(r'power state set to "(\w+)"', self.log.read_text())

    def refused_logins(self):
        return self.log.read_text().count("does not match")


def make_certificate(folder):
    subprocess.run(
        "openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=emulator"
        " -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out certificate.pem".split(),
        cwd=folder,
        check=True,
        capture_output=True,
    )
    return folder / "certificate.pem"
