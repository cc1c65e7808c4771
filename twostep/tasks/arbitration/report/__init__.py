"""Presentation of the arbitration task."""

import importlib
from typing import TYPE_CHECKING

# Each is imported on first use, since Snakemake reads the outline and may have no pandas.
if TYPE_CHECKING:
    from twostep.tasks.arbitration.report import (  # noqa: F401
        behaviour,
        design,
        effects,
        fits,
        replication,
        weight,
    )
else:

    def __getattr__(name):
        if name.startswith("_"):
            raise AttributeError(name)
        return importlib.import_module(f"{__name__}.{name}")
