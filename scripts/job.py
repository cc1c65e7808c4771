"""What every script imports first: its job's files and parameters, a log, and the library."""

import atexit
import errno
import logging
import os
import sys
import tempfile
from pathlib import Path
from types import TracebackType

import __main__

# A job's conda environment does not hold the library, and Snakemake clears PYTHONPATH there.
_ROOT = next(p for p in Path(__file__).parents if (p / "twostep" / "errors.py").is_file())
if str(_ROOT) not in sys.path:
    sys.path.insert(0 if Path(__file__).parents[1] == _ROOT else len(sys.path), str(_ROOT))

from twostep.errors import InputError  # noqa: E402

_JOB = __main__.snakemake  # Snakemake puts it at the head of the script
inputs, outputs, params, wildcards = _JOB.input, _JOB.output, _JOB.params, _JOB.wildcards
threads = _JOB.threads
_log = logging.getLogger("twostep")


def _is_full_disk(error: BaseException | None) -> bool:
    # By its words, since HDF5 and the compiler pass the system's message on as text.
    return error is not None and (
        any(os.strerror(code) in str(error) for code in (errno.ENOSPC, errno.EDQUOT))
        or _is_full_disk(error.__context__)
    )


def _peak_bytes() -> int:
    if sys.platform == "win32":
        import psutil

        return int(psutil.Process().memory_info().peak_wset)
    import resource

    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_maxrss for usage in usages) * (1 if sys.platform == "darwin" else 1024)


@atexit.register
def _done() -> None:
    _log.info("done: %.1f CPU seconds, at most %d MB", sum(os.times()[:4]), _peak_bytes() >> 20)


def _failed(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    """Show no traceback for what the user did or can mend."""
    atexit.unregister(_done)
    expected = isinstance(error, InputError | KeyboardInterrupt)
    _log.error("%s", str(error) or kind.__name__, exc_info=None if expected else error)
    if isinstance(error, InputError):
        print(f"\n{error}\n", file=sys.stderr)
    elif _is_full_disk(error):
        print(
            f"\nThe disk is full. Free some space under {Path.cwd()} or "
            f"{tempfile.gettempdir()} (TMPDIR), then run the same command again.\n",
            file=sys.stderr,
        )
    elif not expected:
        sys.__excepthook__(kind, error, trace)


sys.excepthook = _failed
logging.basicConfig(
    filename=_JOB.log[0],
    filemode="w",
    encoding="utf-8",
    format="%(asctime)s %(name)s: %(message)s",
    force=True,
)
logging.captureWarnings(True)
logging.raiseExceptions = False  # a log that a full disk refuses must not bury the message
_log.setLevel(logging.INFO)
_log.info("%s %s", _JOB.rule, dict(wildcards.items()))
