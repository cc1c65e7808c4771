"""Compiling a Stan program, once for each version of its text."""

import re
import shutil
import tempfile
from pathlib import Path

import cmdstanpy

from twostep.equations import cache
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


def build(text: str, flags: str = _FLAGS) -> Path:
    """The compiled program, from the cache if it is there."""
    # A program loads libraries from the installation that built it.
    code = " ".join(re.sub("//.*", "", text).split())
    executable = cache.folder() / "stan" / cache.digest(flags + code + find_cmdstan())
    if not executable.is_file():
        executable.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory() as scratch:
            file = Path(scratch, "model.stan")
            file.write_text(text, encoding="utf-8")
            built = cmdstanpy.compile_stan_file(file, cpp_options={"CXXFLAGS_PROGRAM": flags})
            # Another study may be building the same program: only a whole one gets the name.
            partial = executable.with_suffix(f".{Path(scratch).name}")
            shutil.copy(built, partial)
            partial.replace(executable)
    return executable
