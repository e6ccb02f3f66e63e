"""Small Redfish trees to try the mapping on, and a view of what rackhelm made of one."""

import json
from urllib.parse import unquote

from fake_bmc import CHASSIS, ROOT, SYSTEM, error, link
from program import Rackhelm

__all__ = ["CHASSIS", "ROOT", "SYSTEM", "Site", "Tree", "celsius", "link", "sensor", "server"]


class Tree(dict):
    """URI -> body. The methods that add a resource link it in and return its URI."""

    def __init__(self):
        super().__init__({ROOT: {"RedfishVersion": "1.15.0"}})
        self.failures = {}

    def child(self, parent, name, **fields):
        uri = f"{parent}/{name}"
        self[parent][name] = link(uri)
        self[uri] = fields
        return uri

    def member(self, parent, collection, name, **fields):
        if collection not in self[parent]:
            self.child(parent, collection, Members=[])
        uri = f"{parent}/{collection}/{name}"
        self[f"{parent}/{collection}"]["Members"].append(link(uri))
        self[uri] = {**link(uri), "Id": name, "Name": name, **fields}
        return uri

    def system(self, name, **fields):
        reset = {"target": f"{ROOT}/Systems/{name}/Actions/ComputerSystem.Reset"}
        defaults = {"PowerState": "On", "Actions": {"#ComputerSystem.Reset": reset}}
        return self.member(ROOT, "Systems", name, **defaults | fields)

    def chassis(self, name, kind="RackMount", **fields):
        return self.member(ROOT, "Chassis", name, ChassisType=kind, **fields)

    def fail(self, uri, status):
        self.failures[uri] = status

    def hang(self, uri):
        self.failures[uri] = "hang"


def server(**fields):
    """One system with those fields, in one chassis, and nothing else."""
    tree = Tree()
    tree.system("1", Links={"Chassis": [link(tree.chassis("1"))]}, **fields)
    return tree


def celsius(name, reading, **fields):
    """An element of Temperatures."""
    return {"Name": name, "ReadingCelsius": reading, **fields}


def sensor(name, reading, kind="Temperature", **fields):
    """The fields of a Sensor."""
    return {"Name": name, "Reading": reading, "ReadingType": kind, **fields}


class Site:
    """A database with discovered endpoints. Its inventory is listed once and then remembered."""

    def __init__(self, rackhelm, bmc=None):
        self.run = rackhelm.run
        self.rows = rackhelm.json
        self.bmc = bmc
        self.discovery = None
        self._lists = {}

    @classmethod
    def of_simulator(cls, folder, simulator):
        rackhelm = Rackhelm(folder)
        rackhelm.enrol(simulator)
        return cls(rackhelm)

    @classmethod
    def of_tree(cls, rackhelm, serve, tree, *options, status=0):
        """Serves the tree, which may go on changing, and discovers it as the endpoint "bmc"."""
        bmc = serve(tree)

        def misbehave(request):
            failure = tree.failures.get(unquote(request.path))
            if failure == "hang":
                return bmc.hang(request)
            return failure and error(failure, "Base.1.0.GeneralError")

        bmc.on("GET", None, misbehave)
        rackhelm.add("bmc", bmc.url)
        site = cls(rackhelm, bmc)
        site.discovery = rackhelm.run("discover", "-o", "json", *options, status=status).stdout
        return site

    def _list(self, what):
        if what not in self._lists:
            self._lists[what] = self.rows("ls", what)
        return self._lists[what]

    def nodes(self):
        return {row["node"]: row for row in self._list("nodes")}

    def chassis(self):
        return {row["chassis"]: row for row in self._list("chassis")}

    def components(self):
        return self._list("components")

    def parts(self, kind, target=None):
        """The names of the components of one kind."""
        of_kind = (row for row in self.components() if row["kind"] == kind)
        return sorted(row["name"] for row in of_kind if target in (None, row["target"]))

    def place(self, name):
        row = (self.nodes() | self.chassis())[name]
        return row["parent"], row["slot"]

    def sensors(self, target=None, **options):
        """Reads them anew, and gives those of one target by name."""
        rows = self.rows("sensors", *([target] if target else []), **options)
        rows = [row for row in rows if target in (None, row["target"])]
        assert len({row["sensor"] for row in rows}) == len(rows)
        return {row["sensor"]: row for row in rows}

    def values(self, target=None, **options):
        return {name: row["value"] for name, row in self.sensors(target, **options).items()}

    def summary(self, name):
        """An asset's row, just after its sensors were read."""
        self.run("sensors", name)
        what = "nodes" if name in self.nodes() else "chassis"
        rows = self.rows("ls", what, name)
        return next(row for row in rows if name in (row.get("node"), row.get("chassis")))

    def draw(self, name):
        return self.summary(name)["watts"]

    def dump(self, endpoint):
        return json.loads(self.run("endpoint", "dump", endpoint).stdout)

    def asked(self):
        """The paths of the GETs since the last call."""
        paths = [unquote(request.path) for request in self.bmc.seen("GET")]
        self.bmc.requests.clear()
        return paths

    def reset_types_sent(self, action, target):
        def carry_out(request):
            self.bmc.tree[request.path.split("/Actions/")[0]].update(
                PowerState="Off" if action in ("off", "shutdown") else "On",
                LastResetTime="2030-01-01T00:00:00Z",
            )

        for body in list(self.bmc.tree.values()):
            for offered in body.get("Actions", {}).values():
                self.bmc.on("POST", offered["target"], carry_out)
        ending = self.run("power", action, target, "--yes", status=None)
        assert ending.returncode == 0 if self.bmc.resets else "[unsupported]" in ending.stderr
        return self.bmc.resets
