"""What a section of the report reads and writes. Read while the Snakefile is parsed."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from twostep.equations.model import Model
from twostep.layout import FitFile, fit_folder

if TYPE_CHECKING:
    from twostep.report.items import Item
    from twostep.results import Results

# In the order of the report. One job presents all the sections of a chapter.
CHAPTERS = {
    "data": "Data",
    "diagnostics": "Diagnostics",
    "behaviour": "Behaviour",
    "models": "Models",
    "checks": "Model checks",
    "robustness": "Recovery and reliability",
    "replication": "Replication",
}


@dataclass(frozen=True)
class Section:
    """A section without data sets is left out, unless it is `general`.

    `builder` returns the function that yields its items, and so puts off importing that until a
    job needs it. The function must yield exactly the tables and figures that are named here.
    """

    chapter: str
    title: str
    builder: Callable[[], Callable[["Results", "Section"], Iterator["Item"]]]
    datasets: list[str]
    inputs: Sequence[str] = ()  # under results/<study>/: what it reads, and the steps to that
    tables: Sequence[str] = ()
    figures: Sequence[str] = ()
    needs: Callable[[Model], bool] | None = None  # what the focal model must have
    general: bool = False


def files_of(datasets: Iterable[str], *files: str) -> list[str]:
    return [f"{dataset}/{file}" for dataset in datasets for file in files]


def fit_files(fits: Iterable[tuple[str, str]], *files: str) -> list[str]:
    """Files of each (data set, model), and its diagnostics, since its grade goes where it goes."""
    return files_of((fit_folder(*fit) for fit in fits), FitFile.diagnostics, *files)


def by_chapter(sections: list[Section]) -> dict[str, list[Section]]:
    chapters: dict[str, list[Section]] = {chapter: [] for chapter in CHAPTERS}
    for section in sections:
        chapters[section.chapter] += [section] if section.datasets or section.general else []
    return {chapter: members for chapter, members in chapters.items() if members}
