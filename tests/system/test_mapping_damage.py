"""A seeded property: however the fields of a tree are damaged, its host is found and read."""

import copy
import json
import random

from simulator import Simulator
from trees import ROOT, SYSTEM, Site

TREES = 24
JUNK = [None, "", "/", "N/A", -1, 0, 1e308, True, [], {}, [None], [[]], "\x1b[2J", "x" * 3000]
JUNK += [{"@odata.id": uri} for uri in (ROOT, SYSTEM, ROOT + "/Chassis/1", ROOT + "/Systems", 7)]


def places(value):
    """Each (container, key) below a value."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


def damage(tree, seed):
    chance = random.Random(seed)
    share = chance.choice([0.02, 0.1, 0.3])
    tree = copy.deepcopy(tree)
    for uri in set(tree) - {ROOT, ROOT + "/Systems"}:
        chance.seed(f"{seed} {uri}")
        for container, key in reversed(list(places(tree[uri]))):
            if chance.random() >= share:
                continue
            if chance.random() < 0.3:
                del container[key]
            else:
                container[key] = copy.deepcopy(chance.choice(JUNK))
        if uri != SYSTEM and chance.random() < share / 4:
            del tree[uri]
    return tree


def test_damaged_fields_never_lose_the_host(tmp_path):
    with Simulator("--sensor-model", "both") as simulator:
        (tmp_path / "whole").mkdir()
        whole = Site.of_simulator(tmp_path / "whole", simulator).dump("n001")
    names = [f"seed{seed}" for seed in range(TREES)]
    replays = []
    for seed, name in enumerate(names):
        (tmp_path / f"{name}.json").write_text(json.dumps(damage(whole, seed)))
        replays += ["--replay", tmp_path / f"{name}.json"]

    with Simulator(*replays) as simulator:
        site = Site.of_simulator(tmp_path, simulator)
        assert sorted(site.nodes()) == sorted(names)
        reading = site.run("sensors", "-o", "json", status=None)
        assert reading.returncode in (0, 3), reading.stderr
        rows = json.loads(reading.stdout)
        assert len({(row["target"], row["sensor"]) for row in rows}) == len(rows) > TREES
        assert "\\u001b" not in json.dumps([rows, site.components(), site.nodes()]).lower()
