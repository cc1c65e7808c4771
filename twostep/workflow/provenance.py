"""study.json: what a study's results were made from, and with."""

import platform
import tomllib
from importlib import metadata
from pathlib import Path
from typing import Any

from twostep.files import FORMAT_VERSION

PACKAGES = (
    *("snakemake", "numba", "numpy", "scipy", "pandas", "xarray"),
    *("arviz", "statsmodels", "glmm", "matplotlib"),
)


def _own_version() -> str:
    """A checkout is not installed, and has its version beside the package."""
    project = Path(__file__).parents[2] / "pyproject.toml"
    if project.is_file():
        return str(tomllib.loads(project.read_text(encoding="utf-8"))["project"]["version"])
    return metadata.version("twostep")


def _stan_versions() -> dict[str, str]:
    from cmdstanpy import cmdstan_version  # slow to import, and only NUTS needs it

    cmdstan = ".".join(map(str, cmdstan_version() or ["not found"]))
    return {"cmdstan": cmdstan, "cmdstanpy": metadata.version("cmdstanpy")}


def versions(method: str) -> dict[str, str]:
    return {
        "twostep": _own_version(),
        "python": platform.python_version(),
        **(_stan_versions() if method == "nuts" else {}),
        **{package: metadata.version(package) for package in PACKAGES},
    }


def study_record(
    config: dict[str, Any],
    task: str,
    models: dict[str, Any],
    datasets: dict[str, dict[str, Any]],
    fit_seeds: dict[str, int],
    files: list[str],
) -> dict[str, Any]:
    """`datasets` holds the dataset.json of each source, and `files` all that the study makes."""
    return {
        "format_version": FORMAT_VERSION,
        "task": task,
        "config": config,
        "models": models,
        "datasets": {
            source: {"simulated": record["simulated"], "inputs": record["inputs"]}
            for source, record in datasets.items()
        },
        "seeds": {"study": config["seed"], "fits": fit_seeds},
        "versions": versions(config["method"]),
        "files": files,
    }
