"""What compiling a Stan program needs and pip cannot install."""

import os
import shutil
import sys
import tempfile

from twostep.errors import InputError

CMDSTAN_VERSION = "2.39.0"
_WITH_CONDA = f"conda install -c conda-forge cmdstan={CMDSTAN_VERSION} cxx-compiler make"


def _refuse(missing: str, command: str) -> InputError:
    return InputError(
        f"{missing}. Install it with\n    {command}\n"
        f"or, in a conda environment, which you then activate again, with\n    {_WITH_CONDA}"
    )


def _compiler_command() -> str:
    if sys.platform == "darwin":
        return "xcode-select --install"
    if shutil.which("dnf"):
        return "sudo dnf install gcc-c++ make"
    return "sudo apt-get install g++ make"


def find_cmdstan() -> str:
    """CmdStan's folder. If it or a tool that it calls is missing, says how to install that."""
    import cmdstanpy  # bare Snakemake does not have it

    compilers = os.environ.get("CXX", "").split()[:1] or ["g++", "clang++"]
    if not any(map(shutil.which, compilers)):
        raise _refuse(f"The C++ compiler ({compilers[0]}) is missing", _compiler_command())
    if not shutil.which("make"):
        raise _refuse("The program make is missing", _compiler_command())
    if " " in (scratch := tempfile.gettempdir()):
        raise InputError(f"make cannot work in '{scratch}'. Set TMPDIR to a path without spaces.")
    try:
        return str(cmdstanpy.cmdstan_path())
    except ValueError:
        folder = os.environ.get("CMDSTAN")
        missing = f"CmdStan is not in {folder}; unset CMDSTAN" if folder else "CmdStan is missing"
        raise _refuse(missing, f"install_cmdstan --version {CMDSTAN_VERSION}") from None
