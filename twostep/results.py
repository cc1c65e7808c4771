"""Load a study's results, in a notebook or a script. docs/outputs.md has examples."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from twostep import layout
from twostep.analysis.focal import focal_index
from twostep.equations.model import Model
from twostep.errors import InputError
from twostep.files import FORMAT_VERSION, PathLike, read_json, read_table
from twostep.layout import Comparison, Data, FitFile, fit_folder
from twostep.study.schema import suggestion
from twostep.study.study import Study, source_of
from twostep.tasks.registry import TASKS


@dataclass(frozen=True)
class Results:
    """A study's results folder. `record` is its study.json."""

    folder: Path
    record: dict[str, Any]

    @cached_property
    def study(self) -> Study:
        """The settings, data sets and models that the results were made with."""
        models = {name: Model.from_dict(entry) for name, entry in self.record["models"].items()}
        return Study(self.record["config"], TASKS[self.record["task"]], models, self.folder)

    @cached_property
    def _made(self) -> set[Path]:
        """Version 0.2.0 listed no files, so all in its folder count."""
        return {self.folder / file for file in self.record.get("files", ["."])}

    def path(self, *parts: str) -> Path:
        path = self.folder.joinpath(*parts)
        if self._made.isdisjoint([path, *path.parents]):
            raise InputError(
                f"{path} does not exist among the results of the study as it was last run. Run it "
                "with the model or analysis that makes this file."
            )
        if not path.exists():
            raise InputError(
                f"{path} does not exist. Run the study to its end, with the analysis that makes it."
            )
        return path

    def table(self, *parts: str) -> pd.DataFrame:
        return read_table(self.path(*parts))

    def json(self, *parts: str) -> Any:
        return read_json(self.path(*parts))

    def stacked(self, datasets: list[str], file: str) -> pd.DataFrame:
        """One table of several data sets, one below the other, with a column `dataset`."""
        tables = {dataset: self.table(dataset, file) for dataset in datasets}
        return pd.concat(tables, names=["dataset"]).reset_index("dataset").reset_index(drop=True)

    def stacked_fits(self, fits: list[tuple[str, str]], file: str) -> pd.DataFrame:
        """The same for a table of each (data set, model), with a column `model` too."""
        tables = {fit: self.table(fit_folder(*fit), file) for fit in fits}
        keys = ["dataset", "model"]
        return pd.concat(tables, names=keys).reset_index(keys).reset_index(drop=True)

    def simulated(self, dataset: str) -> bool:
        return bool(self.record["datasets"][source_of(dataset)]["simulated"])

    def diagnostics(self, dataset: str, model: str) -> dict[str, Any]:
        diagnostics: dict[str, Any] = self.json(fit_folder(dataset, model), FitFile.diagnostics)
        return diagnostics

    def grade(self, dataset: str, model: str) -> str:
        return str(self.diagnostics(dataset, model)["grade"])

    def focal_model(self, dataset: str) -> str | None:
        """The study's `focal_model` where that is fitted, and elsewhere the selected model."""
        models = self.study.candidates(dataset)
        comparisons = [self.path(name, Comparison.table) for name in self.study.deciders(dataset)]
        return models[focal_index(models, comparisons)] if models else None

    def focal_fits(self, datasets: list[str]) -> list[tuple[str, str]]:
        return [(dataset, model) for dataset in datasets if (model := self.focal_model(dataset))]


@dataclass(frozen=True)
class Fit:
    """One model fitted to one data set. Read `grade` before you use anything else."""

    folder: Path
    grade: str
    diagnostics: dict[str, Any]
    group: pd.DataFrame
    subjects: pd.DataFrame
    model: Model = field(repr=False)

    @cached_property
    def trialwise(self) -> pd.DataFrame:
        return read_table(self.folder / FitFile.trialwise)

    @cached_property
    def posterior(self) -> Any:
        """The joint draws and their `log_likelihood`, as the `xarray.DataTree` that ArviZ takes."""
        import xarray  # slow to import, and only this needs it

        from twostep.analysis.pointwise import Fitted, log_likelihood

        tree = xarray.load_datatree(self.folder / FitFile.posterior, engine="h5netcdf")
        if self.model.equations:
            data, theta = self.folder.parents[1], tree["posterior"].dataset["theta"]
            trials, dataset = read_table(data / Data.trials), read_json(data / Data.dataset)
            fitted = Fitted(self.model, trials, dataset, self.diagnostics["constants"])
            tree["log_likelihood"] = xarray.DataTree(log_likelihood(fitted, theta))
        return tree


def load_results(folder: PathLike) -> Results:
    """Open `results/<study>`, unless it is half updated or in a format that is not known."""
    file = Path(folder) / layout.RECORD
    if not file.is_file():
        raise InputError(f"{folder} holds no study.json. Give the folder results/<study> of a run.")
    record = read_json(file)
    if (version := record.get("format_version")) != FORMAT_VERSION:
        raise InputError(
            f"{file}: these results have format version {version}, and this twostep reads version "
            f"{FORMAT_VERSION}. Use the twostep that wrote them, or run the study again."
        )
    if Path(folder, layout.OUTDATED).exists() and not Path(folder, layout.REPORT).exists():
        raise InputError(
            f"{folder} is half updated: a run began to replace these results and has not finished, "
            "so some may stem from earlier settings or data. Run the study to its end."
        )
    return Results(Path(folder), record)


def _check(kind: str, name: str, known: list[str]) -> None:
    if name not in known:
        remedy = suggestion(name, known) if known else "There is none."
        raise InputError(f"The study has no {kind} '{name}'. {remedy}")


def load_trials(folder: PathLike, dataset: str) -> pd.DataFrame:
    """A data set's kept trials, with subject ids and session labels as text."""
    results = load_results(folder)
    study = results.study
    _check("data set", dataset, list(dict.fromkeys(study.sources + study.datasets)))
    return results.table(dataset, Data.trials)


def load_fit(folder: PathLike, dataset: str, model: str) -> Fit:
    """A model's fit to a data set: its grade, estimates, trial-wise values and draws."""
    results = load_results(folder)
    _check("fitted data set", dataset, results.study.datasets)
    _check("model", model, results.study.models_of(dataset))
    fit = fit_folder(dataset, model)
    diagnostics = results.diagnostics(dataset, model)
    group, subjects = results.table(fit, FitFile.group), results.table(fit, FitFile.subjects)
    definition = results.study.models[model]
    return Fit(results.folder / fit, diagnostics["grade"], diagnostics, group, subjects, definition)


def load_table(folder: PathLike, name: str) -> pd.DataFrame:
    """A table by its name (`table2`), or by its path in the folder (`data1/stay/subjects.csv`)."""
    return load_results(folder).table(
        name if name.endswith(".csv") else layout.TABLE.format(name=name)
    )
