"""Writing the files of a data set that has been read."""

from collections.abc import Mapping
from pathlib import Path

from twostep.data.dataset import Dataset
from twostep.files import PathLike, write_json, write_table


def write_dataset(dataset: Dataset, files: Mapping[str, PathLike]) -> None:
    for name in ("trials", "exclusions", "quality", "covariates", "balance"):
        write_table(getattr(dataset, name), files[name])
    ids = "".join(f"{subject}\n" for subject in dataset.covariates["subject"])
    Path(files["ids"]).write_text(ids, encoding="utf-8")
    write_json(dataset.record, files["dataset"])
