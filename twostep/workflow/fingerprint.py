"""Digests of code, which make a rule run again when the library code behind it changes."""

import ast
import hashlib
from functools import cache
from pathlib import Path

LIBRARY = Path(__file__).parents[1]


def module_file(name: str) -> Path | None:
    """The file of one of this package's modules; None for any other name."""
    package, *parts = name.split(".")
    if package != LIBRARY.name or not parts:
        return None
    stem = LIBRARY.joinpath(*parts)
    return next((f for f in (stem.with_suffix(".py"), stem / "__init__.py") if f.is_file()), None)


@cache
def _imports(file: Path) -> frozenset[Path]:
    if file.suffix != ".py":
        return frozenset()
    names = []
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            names += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    return frozenset(filter(None, map(module_file, names)))


def fingerprint(*files: Path) -> str:
    """A digest of these files and of every library module that they import, however indirectly."""
    seen, waiting = set(), set(files)
    while waiting:
        file = waiting.pop()
        seen.add(file)
        waiting |= _imports(file) - seen
    digests = sorted(hashlib.sha256(file.read_bytes()).digest() for file in seen)
    return hashlib.sha256(b"".join(digests)).hexdigest()[:16]
