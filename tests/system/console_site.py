"""A simulator enrolled in a database, and consoles on it, for the tests of the console."""

import os
import shutil
import subprocess
from contextlib import contextmanager

from simulator import Simulator, simulator_program
from terminal import Terminal

PASSWORD = {"BMC_PASSWORD": "simulated"}
# Each BMC is read once, and again only for a reason, so that screens stand still.
STILL = ("--interval", "1h")
BRISK = ("--interval", "1s")


class ConsoleSite:
    def __init__(self, folder, simulator=None):
        self.folder = folder
        self.simulator = simulator
        self.database = folder / "site.db"
        (folder / "rackhelm.conf").touch()
        program = simulator_program().resolve().with_name("rackhelm")
        self.command = [program, "--db", self.database, "--config", folder / "rackhelm.conf"]

    def run(self, *words):
        done = subprocess.run(
            [*self.command, *words], capture_output=True, text=True, env=os.environ | PASSWORD
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def enrol(self):
        login = "--user", "admin", "--password-env", *PASSWORD, "--tag", "simulated"
        for bmc in self.simulator.bmcs:
            place = [f"--{key}={bmc[key]}" for key in ("rack", "u", "height") if bmc[key]]
            self.run("endpoint", "add", bmc["name"], bmc["url"], *login, *place)

    def copy(self, folder):
        """The same simulator under a database of its own, as a console stores what it read."""
        site = ConsoleSite(folder, self.simulator)
        for path in self.folder.glob("site.db*"):
            shutil.copy(path, folder)
        return site

    def console(self, *options, env=None, **settings):
        return Terminal([*self.command, *options], env=PASSWORD | (env or {}), **settings)

    def power_of(self, name):
        return self.simulator.stats(name)["systems"]["1"]["power"]

    def resets_of(self, name):
        return self.simulator.stats(name)["systems"]["1"]["resets"]


@contextmanager
def discovered_site(folder, *hardware):
    with Simulator("--time-scale", 0, "--power-delay", "50ms", *hardware) as simulator:
        site = ConsoleSite(folder, simulator)
        site.enrol()
        site.run("discover")
        yield site
