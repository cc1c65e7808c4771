"""The files and parameters of a study's jobs. A method of `wildcards` is a rule's function."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

from twostep import layout
from twostep.data.locate import Entry
from twostep.equations.model import Model
from twostep.equations.stan import program_text
from twostep.layout import Comparison, Data, FigureFile, FitFile, Scores, fit_folder
from twostep.report.section import Section, by_chapter, files_of, fit_files
from twostep.study.study import Study, halves_of
from twostep.workflow.fingerprint import LIBRARY, fingerprint

DOWNLOADED = "downloaded"  # a marker in a source's folder


class Wildcards(Protocol):
    """The names in a job's paths. A job has only those that its outputs have."""

    dataset: str
    model: str

    def __iter__(self) -> Iterator[str]: ...


type PerJob[T] = Callable[[Wildcards], T]
type ModelsOf = Callable[[str], list[str]]


def named(folder: Path, files: Iterable[StrEnum]) -> dict[str, Path]:
    return {file.name: folder / file for file in files}


@dataclass(frozen=True)
class Plan:
    study: Study
    root: Path  # of the workflow, where the Snakefile lies

    @property
    def out(self) -> Path:
        return Path("results", self.study.settings.study)

    def code(self, script: str, *data: Path) -> str:
        """A digest of a script, the library code that it runs, and any files that this reads."""
        return fingerprint(self.root / "scripts" / f"{script}.py", *data)

    def stan_program(self, wildcards: Wildcards) -> str:
        model = Model.from_dict(self.model(wildcards))
        return program_text(model, self.root / "stan/hierarchy.stan")

    def report_code(self, script: str) -> str:
        folders = (
            LIBRARY / "report",
            LIBRARY / "report/templates",
            self.study.task.folder / "report",
        )
        return self.code(script, *(file for folder in folders for file in folder.glob("*.*")))

    def seed(self, step: str) -> PerJob[int]:
        return lambda wildcards: self.study.seed(step, *wildcards)

    def entry(self, wildcards: Wildcards) -> Entry:
        return self.study.reading(wildcards.dataset)

    def made_for_reader(self, wildcards: Wildcards) -> dict[str, Path]:
        reader, entry = self.study.task.reader, self.entry(wildcards)
        folder = self.out / wildcards.dataset
        if simulation := reader.simulation(entry):
            return {"simulated": folder / simulation.file}
        return {"download": folder / DOWNLOADED} if reader.download(entry) else {}

    def input_digest(self, wildcards: Wildcards) -> list[str]:
        """Snakemake asks again just before the job starts, so a download counts as it arrived."""
        reader, entry = self.study.task.reader, self.entry(wildcards)
        return reader.places(entry, self.study.folder).digest(entry, reader.files)

    def whole(self, wildcards: Wildcards) -> dict[str, Path]:
        """The files of the data set that a split is taken from."""
        return named(self.out / wildcards.dataset.rpartition(".")[0], Data)

    def split(self, wildcards: Wildcards) -> dict[str, int | str]:
        split, whole = wildcards.dataset, wildcards.dataset.rpartition(".")[0]
        if split in halves_of(whole):
            return {"half": halves_of(whole).index(split) + 1}
        return {"session": self.study.sessions(whole)[split]}

    def definition(self, model: str) -> dict[str, Any]:
        """A model as a job takes it. Words that change no number are left out."""
        whole = self.study.models[model]
        parameters = tuple(replace(parameter, meaning="") for parameter in whole.parameters)
        return replace(whole, citation="", parameters=parameters).to_dict()

    def model(self, wildcards: Wildcards) -> dict[str, Any]:
        return self.definition(wildcards.model)

    def models(self, models_of: ModelsOf) -> PerJob[dict[str, dict[str, Any]]]:
        return lambda wildcards: {m: self.definition(m) for m in models_of(wildcards.dataset)}

    def constants(self, wildcards: Wildcards) -> Any:
        own = getattr(wildcards, "model", None)
        models = [self.study.models[name] for name in self.study.models_of(wildcards.dataset)]
        used = [model for model in models if own in (None, model.name)]
        return self.study.task.constants(self.study.entry(wildcards.dataset), used)

    def fits(self, models_of: ModelsOf, *files: StrEnum) -> dict[str, PerJob[list[Path]]]:
        """Named inputs: each of these files, from the fit of each of a data set's models."""

        def each(file: str) -> PerJob[list[Path]]:
            return lambda w: [
                self.out / fit_folder(w.dataset, m) / file for m in models_of(w.dataset)
            ]

        return {file.name: each(file) for file in files}

    def comparisons(self, wildcards: Wildcards) -> list[Path]:
        deciders = self.study.deciders(wildcards.dataset)
        return [self.out / dataset / Comparison.table for dataset in deciders]

    def focal(self, *files: StrEnum) -> dict[str, PerJob[list[Path]]]:
        """Named inputs of a job that chooses the focal model as it runs, by `focal_index`."""
        return self.fits(self.study.candidates, *files) | {"comparisons": self.comparisons}

    def splits(
        self, splits_of: Callable[[str], Iterable[str]], models_of: ModelsOf, scores: str
    ) -> PerJob[dict[str, list[Path]]]:
        """What a comparison of splits reads. Fits go model by model, each with every split."""

        def files(wildcards: Wildcards) -> dict[str, list[Path]]:
            splits = list(splits_of(wildcards.dataset))
            fits = [fit_folder(split, m) for m in models_of(wildcards.dataset) for split in splits]
            names = {
                "scores": files_of(splits, scores),
                "covariates": files_of(splits, Data.covariates),
                "posteriors": files_of(fits, FitFile.posterior),
                "summaries": files_of(fits, FitFile.group, FitFile.diagnostics),
            }
            return {key: self.paths(each) for key, each in names.items()}

        return files

    def paths(self, files: Iterable[str]) -> list[Path]:
        return [self.out / file for file in files]

    @cached_property
    def chapters(self) -> dict[str, list[Section]]:
        return by_chapter(self.study.task.sections(self.study))

    def chapter_inputs(self, chapter: str) -> list[str]:
        return sorted({file for section in self.chapters[chapter] for file in section.inputs})

    def figures(self, chapter: str) -> list[str]:
        return [name for section in self.chapters[chapter] for name in section.figures]

    def chapter_outputs(self, chapter: str, *kinds: FigureFile) -> list[str]:
        """Its text, its tables, and these kinds of file of each figure."""
        tables = [name for section in self.chapters[chapter] for name in section.tables]
        return [
            layout.CHAPTER.format(name=chapter),
            *(layout.TABLE.format(name=name) for name in tables),
            *(kind.format(name=name) for name in self.figures(chapter) for kind in kinds),
        ]

    @cached_property
    def results(self) -> list[str]:
        """Every file that the report rests on.

        Snakemake does not replace a missing file while those made from it exist, and a failed
        job's files are missing. Asking for each by name keeps their old successors from passing.
        """
        study = self.study
        files = files_of(study.sources, *Data, *layout.Sample) + files_of(study.datasets, *Data)
        files += fit_files(study.fits(study.datasets), *FitFile, *Scores)
        files += files_of(study.fitted(study.datasets), *Comparison)
        for source in study.sources:
            if simulation := study.task.reader.simulation(study.reading(source)):
                files += files_of([source], simulation.file)
        for chapter in self.chapters:
            files += self.chapter_inputs(chapter) + self.chapter_outputs(chapter, *FigureFile)
        read = [path.parent.name for path in map(Path, files) if path.name == Data.trials]
        return sorted({layout.RECORD, *files, *files_of(read, layout.DIGEST)})

    def digested(self) -> list[str]:
        """The data sets that an earlier run has read."""
        digests = (path for path in self.paths(self.results) if path.name == layout.DIGEST)
        return [path.parent.name for path in digests if path.exists()]
