"""What every script shares. Imported first, it also makes the library importable."""

import errno
import logging
import os
import resource
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

# A job's conda environment does not hold the library, and Snakemake clears PYTHONPATH there.
_ROOT = next(p for p in Path(__file__).parents if (p / "twostep" / "errors.py").is_file())
if str(_ROOT) not in sys.path:
    sys.path.insert(0 if Path(__file__).parents[1] == _ROOT else len(sys.path), str(_ROOT))

from twostep.errors import InputError  # noqa: E402


def _is_full_disk(error: BaseException | None) -> bool:
    # By its words, since HDF5 and the compiler pass the system's message on as text.
    return error is not None and (
        any(os.strerror(code) in str(error) for code in (errno.ENOSPC, errno.EDQUOT))
        or _is_full_disk(error.__context__)
    )


def _usage() -> str:
    own, children = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    seconds = own.ru_utime + own.ru_stime + children.ru_utime + children.ru_stime
    per_megabyte = 2**20 if sys.platform == "darwin" else 2**10
    megabytes = (own.ru_maxrss + children.ru_maxrss) // per_megabyte
    return f"{seconds:.1f} CPU seconds, at most {megabytes} MB"


@contextmanager
def logged(snakemake: Any) -> Iterator[None]:
    """Keep the job's log, and show a fault in the user's input without a traceback."""
    logging.basicConfig(
        filename=snakemake.log[0],
        filemode="w",
        encoding="utf-8",
        level=logging.WARNING,
        format="%(asctime)s %(name)s: %(message)s",
        force=True,
    )
    logging.captureWarnings(True)
    logging.raiseExceptions = False  # a log that a full disk refuses must not bury the message
    log = logging.getLogger("twostep")
    log.setLevel(logging.INFO)
    log.info("%s %s", snakemake.rule, dict(snakemake.wildcards.items()))
    try:
        yield
    except InputError as error:
        log.error("%s", error)
        sys.exit(f"\n{error}\n")
    except Exception as error:
        log.exception("failed")
        if _is_full_disk(error):
            sys.exit(
                f"\nThe disk is full. Free some space under {Path.cwd()} or "
                f"{tempfile.gettempdir()} (TMPDIR), then run the same command again.\n"
            )
        raise
    log.info("done: %s", _usage())
