"""Where a data set's files come from. Standard library only."""

import csv
import glob
from pathlib import Path

from twostep.data.locate import Entry, Places, data_folder

FOLDER = "kim2019"
# The authors' file names hold the participants' names, so the files are fetched by content.
BLOBS = "https://api.github.com/repos/brain-machine-intelligence/task_complexity_2018/git/blobs/"
MANIFEST = Path(__file__).with_name("files.csv")
PATTERN = "*_info.mat"


def manifest(column: str) -> dict[str, str]:
    """The `git_blob` or the `sha256` of each of the authors' files."""
    rows = csv.DictReader(MANIFEST.read_text(encoding="utf-8").splitlines())
    return {row["file"]: row[column] for row in rows}


def is_download(entry: Entry) -> bool:
    return "path" not in entry and "simulate" not in entry


def download_of(entry: Entry) -> Entry:
    """In the form that twostep.data.download takes."""
    return {
        "folder": FOLDER,
        "url": entry.get("url", BLOBS),
        "files": manifest("sha256"),
        "remote": manifest("git_blob"),
        "headers": {"Accept": "application/vnd.github.raw+json"},
    }


def places_of(study_folder: Path) -> Places:
    return Places([study_folder, Path.cwd()])


def session_files(entry: Entry, places: Places) -> list[Path]:
    """The files to read, unless the workflow simulates them."""
    if "path" in entry:
        folder = entry["path"]
        return places.files(f"{glob.escape(folder)}/{PATTERN}")
    return [data_folder() / FOLDER / name for name in manifest("sha256") if is_download(entry)]
