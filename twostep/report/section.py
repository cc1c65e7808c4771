"""What a section of the report reads and writes. Read while the Snakefile is parsed."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from twostep.workflow.fingerprint import LIBRARY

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
    """`builder`, as "module:function", takes (results, section) and yields twostep.report.items.

    It must yield exactly the tables and figures named here, whatever the data turn out to hold.
    """

    chapter: str
    title: str
    builder: str
    datasets: list[str] = field(default_factory=list)
    inputs: list[str] = field(default_factory=list)  # paths under results/<study>/
    tables: list[str] = field(default_factory=list)  # each becomes tables/<name>.csv
    figures: list[str] = field(default_factory=list)  # figures/<name>.pdf and .png
    options: dict[str, Any] = field(default_factory=dict)
    package_data: list[str] = field(default_factory=list)  # files under twostep/ that it reads

    @property
    def code(self) -> list[str | Path]:
        """What must make the section again when it changes."""
        return [self.builder.partition(":")[0], *(LIBRARY / file for file in self.package_data)]


def files_of(datasets: Iterable[str], *files: str) -> list[str]:
    return [f"{dataset}/{file}" for dataset in datasets for file in files]


def fit_files(fits: Iterable[tuple[str, str]], *files: str) -> list[str]:
    """Files of each (data set, model), and its diagnostics, since its grade goes where it goes."""
    return files_of(
        (f"{dataset}/fits/{model}" for dataset, model in fits), "diagnostics.json", *files
    )


def by_chapter(sections: list[Section]) -> dict[str, list[Section]]:
    chapters: dict[str, list[Section]] = {chapter: [] for chapter in CHAPTERS}
    for section in sections:
        chapters[section.chapter].append(section)
    return {chapter: members for chapter, members in chapters.items() if members}
