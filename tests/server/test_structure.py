"""The C files depend on each other in one direction, by their includes and by their symbols."""

import graphlib
import itertools
import re
import subprocess
from pathlib import Path

import pytest
from harness import BINARY, ROOT

pytestmark = pytest.mark.plain_build

LAYERS = ["core", "api", "server"]


def objects_of(source):
    """A kernel has one object per instruction set."""
    name = source.with_suffix(".o")
    found = list(BINARY.parent.glob(f"*/{name}" if ".isa." in source.name else str(name)))
    assert found, f"{source} has not been built"
    return found


def files(*suffixes):
    paths = (path for layer in LAYERS for path in (ROOT / layer).rglob("*"))
    found = [path.relative_to(ROOT) for path in paths if path.suffix in suffixes]
    return [path for path in found if not path.is_relative_to("api/clients")]


def symbols_used():
    """For each source file, the files that it uses, each with one of the symbols that it takes."""
    sources = files(".c")
    source_of = {str(path): source for source in sources for path in objects_of(source)}
    command = ["nm", "--portability", "--print-file-name", "--extern-only", *source_of]
    rows = [line.split()[:3] for line in subprocess.check_output(command, text=True).splitlines()]
    rows = [(source_of[path.removesuffix(":")], symbol, kind) for path, symbol, kind in rows]
    homes = {symbol: source for source, symbol, kind in rows if kind != "U"}
    graph = {source: {} for source in sources}
    for source, symbol, kind in rows:
        if kind == "U" and homes.get(symbol, source) != source:
            graph[source][homes[symbol]] = symbol
    return graph


def files_included():
    def included(path):
        names = re.findall(r'^#include "(\w+/.+)"', (ROOT / path).read_text(), re.MULTILINE)
        return dict.fromkeys(map(Path, names), "the text")

    return {path: included(path) for path in files(".c", ".h", ".def")}


@pytest.fixture(scope="module", params=[symbols_used, files_included])
def uses(request):
    graph = request.param()
    assert sum(map(len, graph.values())) > len(graph)
    return graph


def check_no_circle(uses):
    try:
        graphlib.TopologicalSorter(uses).prepare()
    except graphlib.CycleError as error:
        steps = itertools.pairwise(error.args[1])
        pytest.fail("\n".join(f"{user} uses {uses[user][used]} of {used}" for used, user in steps))


def test_no_files_form_a_circle(uses):
    check_no_circle(uses)


def test_no_folders_form_a_circle():
    """By includes alone, since a table of engines or formats names the symbols of its rows."""
    uses = {}
    for user, included in files_included().items():
        others = {used.parent: used.name for used in included if used.parent != user.parent}
        uses.setdefault(user.parent, {}).update(others)
    assert {folder.parts[0] for folder in uses if uses[folder]} == set(LAYERS)
    check_no_circle(uses)


def test_no_layer_uses_a_later_one(uses):
    def layer(source):
        return LAYERS.index(source.parts[0])

    assert [(user, used) for user in uses for used in uses[user] if layer(used) > layer(user)] == []
