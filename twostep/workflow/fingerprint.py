"""Digests of code, which make a rule run again when the code behind it changes."""

import ast
import hashlib
from functools import cache
from pathlib import Path

LIBRARY = Path(__file__).parents[1]


def _module_file(name: str) -> Path | None:
    """The file of one of this package's modules; None for any other name."""
    package, *parts = name.split(".")
    if package != LIBRARY.name or not parts:
        return None
    stem = LIBRARY.joinpath(*parts)
    return next((f for f in (stem.with_suffix(".py"), stem / "__init__.py") if f.is_file()), None)


class _Effective(ast.NodeTransformer):
    """Drops what cannot change a result: docstrings, and imports for the type checker."""

    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        return None if isinstance(node.value, ast.Constant) else node

    def visit_If(self, node: ast.If) -> ast.AST:
        if isinstance(node.test, ast.Name) and node.test.id == "TYPE_CHECKING":
            node.body = []
        return self.generic_visit(node)


@cache
def _read(file: Path) -> tuple[bytes, frozenset[Path]]:
    """A file's content without its comments and layout, and the modules that it imports."""
    if file.suffix != ".py":
        return file.read_bytes(), frozenset()
    tree, names = _Effective().visit(ast.parse(file.read_bytes(), file)), []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            names += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    modules = set(filter(None, map(_module_file, names)))
    if "fitting_job" in names:
        modules.add(file.with_name("fitting_job.py"))
    return ast.unparse(tree).encode(), frozenset(modules)


def fingerprint(*files: Path) -> str:
    """A digest of these files and of every library module that they import, however indirectly."""
    seen, waiting = set(), set(files)
    while waiting:
        file = waiting.pop()
        seen.add(file)
        waiting |= _read(file)[1] - seen
    digests = sorted(hashlib.sha256(_read(file)[0]).digest() for file in seen)
    return hashlib.sha256(b"".join(digests)).hexdigest()[:16]
