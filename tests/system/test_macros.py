"""GLib's MIN, MAX, CLAMP and ABS repeat their arguments, so none may be given a running clock."""

import re

import pytest
from program import REPOSITORY, product_sources

MACRO = re.compile(r"\b(?:MIN|MAX|CLAMP|ABS)\(")
CLOCK = re.compile(r"\b(?:g_get_monotonic_time|g_get_real_time|time)\(")


def lines_that_repeat_a_clock(source):
    for macro in MACRO.finditer(source):
        end, depth = macro.end(), 1
        while depth:
            depth += {"(": 1, ")": -1}.get(source[end], 0)
            end += 1
        if CLOCK.search(source, macro.end(), end):
            yield source.count("\n", 0, macro.start()) + 1


def test_no_macro_repeats_a_clock():
    sources = product_sources()
    assert REPOSITORY / "src/base/loop.c" in sources
    assert [
        f"{path.relative_to(REPOSITORY)}:{line}"
        for path in sources
        for line in lines_that_repeat_a_clock(path.read_text(encoding="utf-8"))
    ] == []


@pytest.mark.parametrize(
    ("source", "lines"),
    [
        ("\nCLAMP((due - g_get_monotonic_time()) / 1000, 0, most)", [2]),
        ("MAX(start(),\n    time(NULL))", [1]),
        ("g_get_real_time() < MIN(a, b) + g_get_real_time()", []),
    ],
)
def test_the_check_finds_a_clock_inside_only(source, lines):
    assert list(lines_that_repeat_a_clock(source)) == lines
