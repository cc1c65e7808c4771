"""Compiling the Stan programs, once for each version of their source."""

import hashlib
import os
import re
import shutil
import tempfile
from pathlib import Path

from twostep.fitting.toolchain import find_cmdstan

# CmdStan's own STAN_NO_RANGE_CHECKS would build an object file inside its installation. No flag
# names a processor, so that a program built on one node of a cluster runs on the others.
# The rest let the compiler inline autodiff's small functions into the trial loop, and keep
# its own memory under 2 GB.
_FLAGS = (
    "-DSTAN_NO_RANGE_CHECKS -DNDEBUG -O3 -fPIE -fno-stack-protector -fno-math-errno "
    "--param=inline-unit-growth=300 --param=max-inline-insns-single=300 "
    "--param=large-function-growth=400 --param=ggc-min-expand=20 -w"
)
MAKE_OPTIONS = {"CXXFLAGS_PROGRAM": _FLAGS}


def source(folder: Path, task: str, program: str) -> str:
    """A program's text with its includes resolved; the task's folder supplies task.stan."""
    own = folder / task / f"{program}.stan"
    text = (own if own.is_file() else folder / f"{program}.stan").read_text(encoding="utf-8")
    return re.sub(
        r"^ *#include (\w+)\.stan$", lambda found: source(folder, task, found[1]), text, flags=re.M
    )


def digest(text: str) -> str:
    return hashlib.sha256(f"{MAKE_OPTIONS}{text}".encode()).hexdigest()[:16]


def build(folder: Path, task: str, cache: Path, program: str = "evaluate") -> Path:
    """The compiled program, from the cache if it is there."""
    import cmdstanpy  # bare Snakemake, which needs digest(), does not have it

    cmdstan = find_cmdstan()
    text = source(folder, task, program)
    # A program loads libraries from the installation that built it.
    executable = cache / f"{task}-{program}-{digest(text + cmdstan)}"
    if not executable.is_file():
        cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory() as scratch:
            file = Path(scratch, f"{program}.stan")
            file.write_text(text, encoding="utf-8")
            built = cmdstanpy.compile_stan_file(file, cpp_options=dict(MAKE_OPTIONS))
            # Another study may be building the same program: only a whole one gets the name.
            partial = executable.with_suffix(f".{Path(scratch).name}")
            shutil.copy(built, partial)
            partial.replace(executable)
    return executable


def default_cache() -> Path:
    return Path(os.environ.get("TWOSTEP_CACHE", ".snakemake/stan"))
