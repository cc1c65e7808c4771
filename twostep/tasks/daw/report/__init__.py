"""Presentation of the two-step task, numbered as in Brands, Mathar & Peters."""

import importlib
from pathlib import Path
from typing import TYPE_CHECKING

PUBLISHED = Path(__file__).parent / "published.csv"  # the numbers in the paper's tables

# Each is imported on first use, since Snakemake reads the outline and may have no pandas.
if TYPE_CHECKING:
    from twostep.tasks.daw.report import (  # noqa: F401
        checks,
        correlations,
        models,
        regressions,
        replication,
        sessions,
        stay,
        task,
    )
else:

    def __getattr__(name):
        if name.startswith("_"):
            raise AttributeError(name)
        return importlib.import_module(f"{__name__}.{name}")
