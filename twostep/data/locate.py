"""Finding a study's input files, and telling when they change. Standard library only."""

import glob
import hashlib
import json
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import takewhile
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


def short_names(files: Sequence[Path], depth: int = 1) -> list[str]:
    """Each file with the folders that tell it from the others, in at least `depth` parts."""
    shared = len(Path(os.path.commonpath(files)).parts) if files else 0
    return ["/".join(file.parts[min(shared - len(file.parts), -depth) :]) for file in files]


def digest(files: Sequence[Path], depth: int = 1) -> str:
    """Changes with the files' contents and short names, and not with their dates or whereabouts."""
    listing = sorted(zip(short_names(files, depth), map(sha256, files), strict=True))
    return hashlib.sha256(json.dumps(listing).encode()).hexdigest()


def _expanded(path: str) -> str:
    if path.startswith("$TWOSTEP_DATA/"):
        return str(data_folder() / path.removeprefix("$TWOSTEP_DATA/"))
    return path


def _surroundings(path: str, folder: Path) -> tuple[Path, str]:
    """The folder that a path searches, and a glob for all that a looser path would find there."""
    given = Path(path).expanduser()
    if (folder / given).exists():
        return folder / given, "**"
    fixed = list(takewhile(lambda part: not glob.has_magic(part), given.parts))
    loose = ["**" if part == "**" else "*" for part in given.parts[len(fixed) :]]
    return folder.joinpath(*fixed), "/".join(loose)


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
        path = _expanded(path)
        if self.downloaded and (found := _matches(path, self.downloaded, deep)):
            return found
        folders = list(dict.fromkeys(folder.resolve() for folder in self.folders))
        candidates = [found for folder in folders if (found := _matches(path, folder, deep))]
        if not candidates:
            searched = " or ".join(map(str, filter(None, [self.downloaded, *folders])))
            where = "" if Path(path).is_absolute() else f" in {searched}"
            raise InputError(f"Found no data file at '{path}'{where}. Correct the path.")
        first, *others = candidates
        depth = sum(part != ".." for part in Path(path).parts)
        for other in others:
            if other != first and digest(other, depth) != digest(first, depth):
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

    def unread(self, entry: Entry, files: Sequence[Path]) -> dict[str, Path]:
        """The other files where the entry's folder or glob looks, by their names from there."""
        path = entry.get("path", self.downloaded)
        if not path or not files:
            return {}
        starts = [*filter(None, [self.downloaded]), *(each.resolve() for each in self.folders)]
        searched = (_surroundings(_expanded(str(path)), start) for start in starts)
        root, pattern = next((s for s in searched if files[0].is_relative_to(s[0])), (files[0], ""))
        used = {file.resolve() for file in (*files, *self.side_files(entry))}
        names = glob.glob(pattern, root_dir=root, recursive=True)  # noqa: PTH207
        found = {Path(name).as_posix(): root / name for name in sorted(names)}
        # Data may lie beside study files and results, which change from run to run.
        results = [s / "results" for s in starts if not root.is_relative_to(s / "results")]
        return {
            name: file
            for name, file in found.items()
            if file.is_file()
            and not (file.name.startswith("~$") or file.suffix in (".yaml", ".yml"))
            and not any(map(file.is_relative_to, results))
            and file.resolve() not in used
        }

    def digest(self, entry: Entry, trial_files: Callable[[Entry, Self], list[Path]]) -> list[str]:
        """A value that changes whenever reading the entry could give another result."""
        try:
            files, depth = trial_files(entry, self), entry.get("file_name", "").count("/") + 1
            unread = hashlib.sha256(json.dumps(list(self.unread(entry, files))).encode())
            sides = [digest([file]) for file in self.side_files(entry)]
            return [digest(files, depth), unread.hexdigest(), *sides]
        except (InputError, OSError):
            return []  # not downloaded yet, or a fault that the reader will report
