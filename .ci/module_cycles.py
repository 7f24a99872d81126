"""Fails if modules of a crate need each other.

In each folder that has folders, every file and folder is a module, and they must form no cycle. A folder with only files is
one module. A name counts for the file that defines it, however it is re-exported. Comments and tests do not count.

Usage: module_cycles.py SOURCE_FOLDER
"""

import graphlib
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

ModulePath = tuple[str, ...]

TEXT_AND_COMMENTS = re.compile(r"'\"'|\"(?:\\.|[^\"\\])*\"|//[^\n]*", re.DOTALL)
TESTS = re.compile(r"^#\[cfg\((?:all\()?test\b[^\n]*\n(?:#[^\n]*\n)*mod \w+ \{.*?^\}", re.DOTALL | re.MULTILINE)
USE = re.compile(r"(\bpub(?:\([^)]*\))?\s+)?\buse\s+([\w$][^;]*);")
VISIBILITY = re.compile(r"\bpub\([^)]*\)")
PATH = re.compile(r"(?<![\w:])\w+(?:::\w+)+")


@dataclass
class Module:
    """What one file names."""

    imports: dict[str, ModulePath]
    needs: list[ModulePath]


def expand(tree: str) -> Iterator[tuple[str, ModulePath]]:
    """Each name that a `use` brings in, with its path."""
    prefixes: list[ModulePath] = [()]
    for text, mark in re.findall(r"([^{},]*)([{},]|$)", tree):
        path, _, alias = text.strip().partition(" as ")
        whole = prefixes[-1] + tuple(part for part in path.replace("$", "").split("::") if part)
        if mark == "{":
            prefixes.append(whole)
        elif path:
            whole = whole[:-1] if whole[-1] == "self" else whole
            yield alias or whole[-1], whole
        if mark == "}":
            prefixes.pop()


def read(file: Path) -> Module:
    """A re-export needs nothing: only those who use it do."""
    code = TESTS.sub("", TEXT_AND_COMMENTS.sub("", file.read_text(encoding="utf-8")))
    module = Module({}, [])
    body = VISIBILITY.sub("", USE.sub("", code))
    for visibility, tree in USE.findall(code):
        for name, path in expand(tree):
            module.imports[name] = path
            if not visibility or re.search(rf"\b{re.escape(name)}\b", re.sub(r"\bmod \w+;", "", body)):
                module.needs.append(path)
    module.needs += [tuple(path.split("::")) for path in PATH.findall(body)]
    return module


def resolve(modules: dict[ModulePath, Module], at: ModulePath, path: ModulePath, hops: int = 8) -> ModulePath:
    """The module that defines what `path` names from `at`. A macro's imports may lead back to its own file."""
    for index, name in enumerate(path):
        source = modules[at].imports.get(name, (name,))
        if name in ("crate", "super", "self"):
            at = {"crate": (), "super": at[:-1], "self": at}[name]
        elif (*at, name) in modules:
            at = (*at, name)
        elif source[0] != name and hops > 0:
            return resolve(modules, at, source + path[index + 1 :], hops - 1)
        else:
            break
    return at


def find_cycles(root: Path) -> Iterator[str]:
    """One cycle for each folder that has any."""
    files = [file for file in sorted(root.rglob("*.rs")) if file.name != "tests.rs"]
    parts = [file.relative_to(root).with_suffix("").parts for file in files]
    names = [path[:-1] if path[-1] in ("mod", "lib") else path for path in parts]
    modules = {name: read(file) for name, file in zip(names, files, strict=True)}
    reasons: dict[ModulePath, dict[tuple[str, str], str]] = {path[:-2]: {} for path in parts if len(path) > 1}
    for user, file in zip(names, files, strict=True):
        for path in modules[user].needs:
            used = resolve(modules, user, path)
            depth = next((at for at, pair in enumerate(zip(user, used)) if pair[0] != pair[1]), min(len(user), len(used)))
            if used != user and user[:depth] in reasons:
                edge = ((*user, "mod.rs")[depth], (*used, "mod.rs")[depth])
                reasons[user[:depth]].setdefault(edge, f"{file} names {'::'.join(path)}")
    for folder, edges in reasons.items():
        sorter: graphlib.TopologicalSorter[str] = graphlib.TopologicalSorter()
        for needing, needed in edges:
            sorter.add(needed, needing)
        try:
            sorter.prepare()
        except graphlib.CycleError as error:
            cycle = error.args[1]
            lines = [f"  {edges[edge]}" for edge in pairwise(cycle)]
            yield "\n".join([f"a cycle in {root.joinpath(*folder)}: {' -> '.join(cycle)}", *lines])


if __name__ == "__main__":
    cycles = list(find_cycles(Path(sys.argv[1])))
    print("\n".join(cycles) or "no cycles")
    sys.exit(bool(cycles))
