"""Finding a study's input files, and telling when they change. Standard library only."""

import glob
import hashlib
import json
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from twostep.errors import InputError

type Entry = dict[str, Any]  # of one data set in the study file

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".ods")


def data_folder() -> Path:
    """Where public data is looked for, and downloaded to."""
    return Path(os.environ.get("TWOSTEP_DATA") or "data").expanduser().absolute()


def sha256(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def digest(files: Iterable[Path]) -> str:
    """Changes with the files' names and contents, and not with their dates or whereabouts."""
    listing = sorted((file.name, sha256(file)) for file in files)
    return hashlib.sha256(json.dumps(listing).encode()).hexdigest()


def _matches(path: str, folder: Path, deep: bool) -> list[Path]:
    exact = folder / Path(path).expanduser()
    if exact.is_file():
        return [exact]
    if exact.is_dir():
        found = [
            f for f in exact.glob("**/*" if deep else "*") if f.suffix.lower() in TABLE_SUFFIXES
        ]
    else:
        names = glob.glob(str(Path(path).expanduser()), root_dir=folder, recursive=True)  # noqa: PTH207
        found = [folder / name for name in names]
    # macOS and Excel leave hidden companions beside a file.
    return sorted(f for f in found if f.is_file() and not f.name.startswith((".", "~$")))


@dataclass(frozen=True)
class Places:
    """Where a relative path may start."""

    folders: Sequence[Path]  # the study file's, and the working directory
    downloaded: Path | None = None

    def files(self, path: str, deep: bool = False) -> list[Path]:
        """The files that a file, folder or glob names. `deep` takes a folder's subfolders too."""
        if path.startswith("$TWOSTEP_DATA/"):
            path = str(data_folder() / path.removeprefix("$TWOSTEP_DATA/"))
        if self.downloaded and (found := _matches(path, self.downloaded, deep)):
            return found
        folders = list(dict.fromkeys(folder.resolve() for folder in self.folders))
        candidates = [found for folder in folders if (found := _matches(path, folder, deep))]
        if not candidates:
            searched = " or ".join(map(str, filter(None, [self.downloaded, *folders])))
            where = "" if Path(path).is_absolute() else f" in {searched}"
            raise InputError(f"Found no data file at '{path}'{where}. Correct the path.")
        first, *others = candidates
        for other in others:
            if other != first and digest(other) != digest(first):
                raise InputError(
                    f"'{path}' exists in both {folders[0]} and {folders[1]}, and the two differ. "
                    "Give the full path, or remove one."
                )
        return first

    def file(self, path: str) -> Path:
        first, *others = self.files(path)
        if others:
            raise InputError(f"'{path}' names {len(others) + 1} files. Name one.")
        return first

    def side_files(self, entry: Entry) -> list[Path]:
        """The list of subjects and the covariate table, where they are files of their own."""
        paths = [entry.get("subjects"), entry.get("covariates", {}).get("path")]
        return [self.file(path) for path in paths if isinstance(path, str)]

    def digest(self, entry: Entry, trial_files: Callable[[Entry, Self], list[Path]]) -> list[str]:
        """A value that changes whenever reading the entry could give another result."""
        try:
            return [digest(trial_files(entry, self)), digest(self.side_files(entry))]
        except (InputError, OSError):
            return []  # not downloaded yet, or a fault that the reader will report
