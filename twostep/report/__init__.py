"""Presentation that suits any task."""

import importlib
from typing import TYPE_CHECKING

# Each is imported on first use, since Snakemake reads the outline and may have no pandas.
if TYPE_CHECKING:
    from twostep.report import (  # noqa: F401
        comparison,
        covariates,
        definitions,
        diagnostics,
        parameters,
        quality,
        recovery,
    )
else:

    def __getattr__(name):
        if name.startswith("_"):
            raise AttributeError(name)
        return importlib.import_module(f"{__name__}.{name}")
