"""Checks that dependencies point one way: between folders by their includes, and between files by
the symbols that their objects use.

Usage: dependencies.py BUILD_FOLDER"""

import graphlib
import re
import subprocess
import sys
from pathlib import Path

# A folder may include those before it. docs/architecture.md draws the same.
LAYERS = [
    *(f"core/{name}" for name in "platform base simd data metric prepare index result".split()),
    *(f"core/{name}" for name in "methods quality analysis plot".split()),
    "sqlite/base",
    *(f"sqlite/{name}" for name in "read options model table save functions".split()),
]


def layer_of(path):
    folder = "/".join(path.split("/")[:2])
    return LAYERS.index(folder) if folder in LAYERS else len(LAYERS)


def upward_includes():
    for path in sorted(Path("ext").glob("*/**/*")):
        if path.suffix in (".c", ".h", ".inc"):
            for included in re.findall(r'#include "((?:core|sqlite)/.+)"', path.read_text()):
                if layer_of(included) > layer_of(str(path.relative_to("ext"))):
                    yield f"{path} includes {included}, from a later layer"


def circles(build):
    definer, used = {}, {}
    for source in Path("ext").glob("*/**/*.c"):
        target = build / source.with_suffix(".o")
        listing = subprocess.run(["nm", "-g", target], capture_output=True, text=True, check=True)
        used[source] = set(re.findall(r" U (\w+)", listing.stdout))
        definer |= dict.fromkeys(re.findall(r" [TDR] (\w+)", listing.stdout), source)
    graph = {file: {definer[s] for s in used[file] if s in definer} for file in used}
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        yield "these files use each other in a circle: " + " <- ".join(map(str, error.args[1]))


problems = [*upward_includes(), *circles(Path(sys.argv[1]))]
sys.exit("\n".join(problems) or None)
