"""Our nodesets against ClusterShell's, on seeded random input."""

import os
import random
import subprocess
from pathlib import Path

from ClusterShell.NodeSet import RESOLVER_NOGROUP, NodeSet, NodeSetParseError

BUILD = Path(os.environ.get("RACKHELM_BUILD", Path(__file__).resolve().parents[2] / "build"))
SHAPES = ["n{}", "n{}-bmc", "r{}n{}", "r{}c{}n{}", "10.0.{}.{}", "login"]


def ours(verb, arguments):
    """The driver's answer to each argument."""
    answers = subprocess.run(
        [BUILD / "tests/unit/nodeset_driver"],
        input="".join(f"{verb} {argument}\n" for argument in arguments),
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    ).stdout.splitlines()
    return zip(arguments, answers, strict=True)


def theirs(text):
    return NodeSet(text, resolver=RESOLVER_NOGROUP)


def random_range(rng):
    width = rng.choice([1, 1, 2, 3])
    first = rng.choice([0, 1, 7, 96 if width != 2 else 50]) + rng.randrange(3)
    last = first + rng.randrange(5)
    step = rng.choice(["", "", "/2", "/3"])
    return rng.choice([f"{first:0{width}}", f"{first:0{width}}-{last:0{width}}{step}"])


def random_operand(rng, shape):
    def number():
        ranges = ",".join(random_range(rng) for _ in range(rng.choice([1, 1, 2])))
        return rng.choice([f"[{ranges}]", f"[{ranges}]", str(rng.randrange(12))])

    return shape.format(number(), number(), number())


def random_nodeset(rng, shapes):
    text = random_operand(rng, rng.choice(shapes))
    for _ in range(rng.randrange(4)):
        text += rng.choice(",,,!&^") + random_operand(rng, rng.choice(shapes))
    return text


def random_name_lists(seed, shapes):
    rng = random.Random(seed)
    lists = []
    for _ in range(150):
        operands = (random_operand(rng, rng.choice(shapes)) for _ in range(3))
        names = [name for operand in operands for name in theirs(operand)]
        lists.append(" ".join(rng.choices(names, k=2 * len(names))))
    return lists


def test_expands_to_the_same_names():
    rng = random.Random(1)
    texts = [random_nodeset(rng, rng.sample(SHAPES, rng.choice([1, 2]))) for _ in range(400)]
    texts += ["n1[0-5]", "n0[1-9]", "n1[08-12]", "n[1-3]0", "n[01-03]5", "[1-3]", "n[ 1 - 3, 5 ]"]
    for text, names in ours("expand", texts):
        assert sorted(names.split()) == sorted(theirs(text)), text


def test_refuses_the_same_ranges():
    ends = ["0", "1", "9", "10", "100", "01", "09", "010", "001", "", "x"]
    texts = [f"n[{first}-{last}]" for first in ends if first for last in ends]
    for text, answer in ours("expand", texts):
        try:
            expected = " ".join(theirs(text))
        except NodeSetParseError:
            assert answer.startswith("error: bad nodeset"), text
        else:
            assert answer == expected, text


def test_folds_one_dimension_to_the_same_text():
    for names, folded in ours("fold", random_name_lists(2, ["n{}", "gpu{}-bmc", "login"])):
        assert folded == str(theirs(names.replace(" ", ",")))


def test_clustershell_reads_back_what_we_fold():
    for names, folded in ours("fold", random_name_lists(3, SHAPES)):
        assert set(theirs(folded)) == set(names.split()), folded
