"""Prints libseedbed as one C file.

Headers come once, at the top. Each source then stands in a scope, where macros give its private
names a suffix. The kernels, and the headers that need vectors, are repeated for each instruction
set and number of lanes. A first, preprocessed copy tells what the private names are."""

import argparse
import os
import re
import shlex
import subprocess
import sys
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from declarations import members_used, private_names, renamed

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]
INCLUDE = re.compile(r'^#include (?:"(.+)"|SB_ISA_HEADER).*\n', re.M)
MACRO = re.compile(r"^#define (\w+)", re.M)
MARK = "@end\n"
VECTORS = "core/isa/vector.h"


@dataclass
class Scope:
    title: str
    text: str
    inner: list["Scope"] = field(default_factory=list)
    suffix: str = ""
    code: str = ""  # preprocessed


@cache
def read(path: str) -> str:
    return (ROOT / path).read_text()


def included(path: str) -> list[str]:
    return [name for name in INCLUDE.findall(read(path)) if name]


def comes_once(path: str) -> bool:
    """Tables and templates have no guard, and are read at each #include."""
    return bool(re.search(r"^#ifndef (\w+_H)\n#define \1\n", read(path), re.M))


@cache
def needs_vectors(path: str) -> bool:
    return path == VECTORS or any(map(needs_vectors, included(path)))


@cache
def reached(path: str) -> frozenset[str]:
    return frozenset([path]).union(*map(reached, included(path)))


def preprocessed(text: str) -> list[str]:
    """The code before each MARK, with its macros expanded, and every branch of each #if."""
    command = [*shlex.split(os.environ.get("CC", "cc")), "-E", "-P", "-w", "-xc", "-"]
    text = re.sub(r"^#(include <|error|if|el|endif)(.*\\\n)*.*", "", text, flags=re.M)
    output = subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=True)
    return output.stdout.split(MARK.strip())[:-1]


def clashes_among_headers(paths: list[str]) -> dict[str, set[str]]:
    """For each header, its names that an earlier one has taken."""
    joiner = Joiner({})
    for path in paths:
        joiner.expand(path, "portable", {})
    clashes: dict[str, set[str]] = {}
    owners: dict[str, str] = {}
    codes = preprocessed("".join(text + MARK for text in joiner.headers.values()))
    for (header, text), code in zip(joiner.headers.items(), codes, strict=True):
        macros = set(MACRO.findall(text)) - set(re.findall(r"^#undef (\w+)", text, re.M))
        for name in private_names(code) | macros:
            owner = owners.setdefault(name, header)
            is_one_struct = all(re.search(rf"struct {name}\b", read(h)) for h in (owner, header))
            if owner not in reached(header) and not is_one_struct:
                clashes.setdefault(header, set()).add(name)
    return clashes


class Joiner:
    def __init__(self, clashes: dict[str, set[str]]) -> None:
        self.clashes = clashes
        self.headers: dict[str, str] = {}
        self.system_headers: set[str] = set()

    def without_system_headers(self, text: str) -> str:
        """They go to the top, out of the macros' way, unless only some systems have them."""
        kept, depth = [], -bool(re.search(r"^#ifndef \w+_H\n", text, re.M))
        for line in text.splitlines(keepends=True):
            depth += line.startswith("#if") - line.startswith("#endif")
            if not line.startswith("#include <") or depth > 0:
                kept.append(line)
            elif not re.search("intrin|neon|simd128", line):
                self.system_headers.add(line)
        return "".join(kept)

    def expand(self, path: str, isa: str, vector_headers: dict[str, str]) -> str:
        def include(line: re.Match[str]) -> str:
            name = line[1] or f"core/isa/{isa}.h"
            is_primitives = Path(path).match("core/isa/*.h") and not comes_once(path)
            if is_primitives or not comes_once(name):
                return self.expand(name, isa, vector_headers)
            home = vector_headers if needs_vectors(name) else self.headers
            if name not in home:
                home[name] = f"/* {name} */\n{self.expand(name, isa, vector_headers)}"
            return ""

        text = self.without_system_headers(read(path))
        for number, (header, names) in enumerate(self.clashes.items()):
            if header in reached(path):
                text = renamed(text, names, f"_h{number}_")
        return INCLUDE.sub(include, text)

    def source(self, path: str) -> Scope:
        return Scope(path, self.expand(path, "", {}))

    def kernels(self, paths: list[str], isa: str, lanes: str) -> Scope:
        headers: dict[str, str] = {}
        inner = [Scope(path, self.expand(path, isa, headers)) for path in paths]
        text = f"#define SB_ISA {isa}\n{lanes}" + "".join(headers.values())
        return Scope(f"Kernels for {isa}", text, inner)


def most_lanes(path: str) -> str:
    return "".join(re.findall(r"^#define SB_MOST_LANES .*\n", read(path), re.M))


def settle_features(scope: Scope, features: dict[str, bool]) -> None:
    """A kernel's tests for __AVX2__ and such must follow its set, and not the compiler's flags."""
    for feature, is_on in features.items():
        name = f"__{feature.upper().replace('.', '_')}__"
        text = scope.text.replace(f"#ifdef {name}", f"#if defined({name})")
        text = text.replace(f"#ifndef {name}", f"#if !defined({name})")
        scope.text = text.replace(f"defined({name})", str(int(is_on)))
    for inner in scope.inner:
        settle_features(inner, features)


def write(scope: Scope, outer_macros: set[str], shared: set[str]) -> str:
    """`shared` has the words of the headers. A struct that they name may be completed here."""
    tags = set(re.findall(r"\b(?:struct|union) (sb_\w+)\s*{", scope.code)) & shared
    names = private_names(scope.code) - tags
    # A macro would rename the member too.
    also_members = names & members_used(scope.code + "".join(inner.code for inner in scope.inner))
    for inner in scope.inner:
        inner.text = renamed(inner.text, also_members, scope.suffix)
    aliases = sorted(names - also_members)
    macros = set(MACRO.findall(scope.text)) | set(aliases)
    hidden = sorted((macros | also_members) & outer_macros)
    return "".join(
        [
            f"\n/******** {scope.title} ********/\n",
            *(f'#pragma push_macro("{name}")\n#undef {name}\n' for name in hidden),
            *(f"#define {name} {name}{scope.suffix}\n" for name in aliases),
            renamed(scope.text, also_members, scope.suffix) if also_members else scope.text,
            "" if scope.code else MARK,
            *(write(inner, outer_macros | macros, shared) for inner in scope.inner),
            *(f"#undef {name}\n" for name in sorted(macros) if not name.startswith("_")),
            *(f'#pragma pop_macro("{name}")\n' for name in hidden),
        ]
    )


def preprocess(headers: str, scopes: list[Scope]) -> None:
    """Gives each scope its suffix and its code."""
    every = [one for scope in scopes for one in (scope, *scope.inner)]
    for number, scope in enumerate(every):
        scope.suffix = f"_{number}_"
    macros = set(MACRO.findall(headers))
    codes = preprocessed(headers + MARK + "".join(write(scope, macros, set()) for scope in scopes))[
        1:
    ]
    for scope, code in zip(every, codes, strict=True):
        scope.code = code or "\n"


def join(version: str, paths: list[str], rows: list[list[str]]) -> str:
    kernels = [path for path in paths if path.endswith(".isa.c")]
    platform = [path for path in paths if path.startswith("core/platform/")]

    joiner = Joiner(clashes_among_headers(platform + paths))
    plain = [joiner.source(path) for path in paths if path not in kernels + platform]
    features = {isa: [flag.removeprefix("-m") for flag in flags.split()] for isa, _, flags in rows}
    groups: dict[str, list[Scope]] = {isa: [] for isa in features}
    for isa, group in groups.items():
        for lanes in sorted(set(map(most_lanes, kernels))):
            scope = joiner.kernels(
                [path for path in kernels if most_lanes(path) == lanes], isa, lanes
            )
            settle_features(
                scope, {name: name in features[isa] for some in features.values() for name in some}
            )
            group.append(scope)
    # These bring in the system's own headers, so they come last, and keep their names.
    last = [f"\n/******** {path} ********/\n{joiner.source(path).text}" for path in platform]

    headers = "".join(joiner.headers.values())
    preprocess(headers, plain + [scope for group in groups.values() for scope in group])
    macros, shared = set(MACRO.findall(headers)), set(re.findall(r"\w+", headers))
    body = [write(scope, macros, shared) for scope in plain]
    for isa, architecture, _ in rows:
        text = "".join(write(scope, macros, shared) for scope in groups[isa])
        if features[isa]:
            text = f'SB_BEGIN_TARGET("{",".join(features[isa])}")\n{text}SB_END_TARGET\n'
        body.append(f"#ifdef __{architecture}__\n{text}#endif\n" if architecture else text)

    parts = {
        "VERSION": version,
        "SYSTEM_HEADERS": "".join(sorted(joiner.system_headers)),
        "HEADERS": headers,
        "SOURCES": "".join(body),
        "PLATFORM": "".join(last),
    }
    text = re.sub(r"@(\w+)@", lambda name: parts[name[1]], (HERE / "seedbed.c.in").read_text())
    return re.sub(r'#pragma omp simd.*|_Pragma\("omp simd.*?"\)', "SB_SIMD_LOOP", text)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("version")
    parser.add_argument("sources", nargs="+")
    parser.add_argument("--isa", action="append", metavar="NAME:ARCHITECTURE:FLAGS")
    given = parser.parse_args()
    sys.stdout.write(join(given.version, given.sources, [row.split(":") for row in given.isa]))
