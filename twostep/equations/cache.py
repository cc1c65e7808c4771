"""Where compiled code is kept between runs."""

import hashlib
import importlib.util
import os
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import llvmlite.binding
import numba
import platformdirs

from twostep.errors import InputError

_LIBRARY = Path(__file__).parents[1]
_COMPILED = ("equations/lanes.py", "fitting/compiled/*.py")


def folder() -> Path:
    path = Path(os.environ.get("TWOSTEP_CACHE") or platformdirs.user_cache_dir("twostep")).resolve()
    with suppress(OSError):
        path.mkdir(parents=True, exist_ok=True)
    if not (path.is_dir() and os.access(path, os.W_OK)):
        raise InputError(
            f"Compiled code cannot be written to {path}. Set TWOSTEP_CACHE to a folder of your own."
        )
    return path


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


@cache
def _numba_folder(*patterns: str) -> str:
    """Numba notices a change only in a function's own file, so the folder's name covers all."""
    files = sorted(file for pattern in patterns for file in _LIBRARY.glob(pattern))
    sources = [file.read_text(encoding="utf-8") for file in files]
    processor = llvmlite.binding.get_host_cpu_features().flatten()
    return str(folder() / "numba" / digest(repr([sources, processor, numba.__version__])))


def compiled(function: Callable[..., Any], signature: Any = None) -> Any:
    """Compile on first use, or with a signature at once as a C function, and keep the result."""
    sources = _COMPILED if function.__module__.startswith("twostep.") else _COMPILED[:1]
    usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, _numba_folder(*sources)
    try:
        if signature:
            return numba.cfunc(signature, cache=True, error_model="numpy")(function)
        return numba.njit(cache=True, nogil=True, error_model="numpy")(function)
    finally:
        numba.config.CACHE_DIR = usual


def helper(function: Callable[..., Any]) -> Any:
    """For a function that only compiled code calls. It makes no arrays, so it counts none."""
    options = {"error_model": "numpy", "forceinline": True, "_nrt": False}
    return numba.extending.register_jitable(**options)(function)


@cache
def load(source: str) -> ModuleType:
    """Import generated code. Numba keeps only what comes from a file, and goes by its date."""
    name = f"kernel_{digest(source)}"
    file = folder() / "kernels" / f"{name}.py"
    if not file.exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=file.parent, delete=False) as partial:
            partial.write(source.encode())
        os.utime(partial.name, (1e9, 1e9))
        Path(partial.name).replace(file)
    spec = importlib.util.spec_from_file_location(name, file)
    assert spec and spec.loader
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
