"""Downloading public data. A file or folder appears whole and verified, or not at all.

A download is described by plain settings, in one of two forms:

    {folder, url, files: {name: sha256}}    each file lies at url + name
    {folder, url, members: {glob: count}}   url is a zip that holds at least so many of each

Optional: `remote: {name: what follows url in its place}`, and request `headers`.
`folder` is relative to the data folder. What is there already is left as it is.
"""

import logging
import sqlite3
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path, PurePosixPath
from time import sleep
from typing import Any
from urllib.parse import quote

import pooch
import requests

from twostep.data.locate import sha256
from twostep.errors import InputError

PAUSES = (2.0, 10.0, 30.0, 60.0)  # seconds before each further attempt
LONGEST_PAUSE = 300.0
LONGEST_TURN = 3600.0
TIMEOUT = 120  # seconds of silence; a server may build a zip before it sends anything

log = logging.getLogger(__name__)


class WrongContentError(Exception):
    """What arrived is not what was asked for."""


def _fetch(
    download: Mapping[str, Any], url: str, file: Path, accept: Callable[[Path], None], remedy: str
) -> None:
    downloader = pooch.HTTPDownloader(
        headers=download.get("headers"), progressbar=True, timeout=TIMEOUT, chunk_size=1 << 16
    )
    for pause in (*PAUSES, None):
        try:
            downloader(url, str(file), None)
            accept(file)
            return
        except (requests.RequestException, WrongContentError) as error:
            log.warning("%s: %s", url, error)
            response = error.response if isinstance(error, requests.HTTPError) else None
            refused = response is not None and response.status_code in (400, 401, 403, 404, 410)
            if pause is None or refused:
                raise InputError(f"Could not download {url}: {error}\n{remedy}") from None
            asked = "" if response is None else response.headers.get("Retry-After", "")
            sleep(min(float(asked), LONGEST_PAUSE) if asked.isdecimal() else pause)


def _check_hash(expected: str, file: Path) -> None:
    if (found := sha256(file)) != expected.lower():
        raise WrongContentError(f"its SHA-256 is {found}, not {expected}")


def _unpack(members: Mapping[str, int], folder: Path, archive: Path) -> None:
    """Extract the wanted members, without whatever folders enclose them."""
    try:
        with zipfile.ZipFile(archive) as zipped:
            for pattern, count in members.items():
                depth = len(PurePosixPath(pattern).parts)
                paths = {name: PurePosixPath(name) for name in zipped.namelist()}
                wanted = {
                    name: folder.joinpath(*path.parts[-depth:])
                    for name, path in paths.items()
                    if path.match(pattern) and not any(p.startswith(".") for p in path.parts)
                }
                if len(wanted) < count:
                    raise WrongContentError(f"it holds {len(wanted)} of {count} files {pattern}")
                for name, target in wanted.items():
                    target.parent.mkdir(parents=True, exist_ok=True)
                    target.write_bytes(zipped.read(name))  # checks the member's CRC
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise WrongContentError(f"the zip is incomplete or damaged ({error})") from None


def _fetch_files(download: Mapping[str, Any], folder: Path, staging: Path, remedy: str) -> None:
    for name, expected in download["files"].items():
        if not (folder / name).exists():
            remote = download.get("remote", {}).get(name, name)
            url = f"{download['url'].rstrip('/')}/{quote(remote)}"
            _fetch(download, url, staging / "file", partial(_check_hash, expected), remedy)
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (staging / "file").replace(folder / name)


def _fetch_zip(download: Mapping[str, Any], folder: Path, staging: Path, remedy: str) -> None:
    unpack = partial(_unpack, download["members"], staging / "unpacked")
    _fetch(download, download["url"], staging / "file", unpack, remedy)
    try:
        (staging / "unpacked").rename(folder)
    except OSError:
        if not is_present(download, folder):  # else another study finished first
            raise


@contextmanager
def _alone(parent: Path) -> Iterator[None]:
    """Take turns, to spare the server. Where a file system has no locks, both download safely."""
    # SQLite's lock works on every system, and ends with the process that holds it.
    with closing(sqlite3.connect(parent / ".download.lock", timeout=LONGEST_TURN)) as lock:
        with suppress(sqlite3.OperationalError):
            lock.execute("BEGIN EXCLUSIVE")
        yield


def is_present(download: Mapping[str, Any], folder: Path) -> bool:
    if "files" in download:
        return all((folder / name).exists() for name in download["files"])
    return folder.is_dir() and any(folder.iterdir())


def ensure(download: Mapping[str, Any], data_folder: Path) -> Path:
    """The download's folder, fetched if need be. Any number of processes may call this at once."""
    folder: Path = data_folder / download["folder"]
    if is_present(download, folder):
        return folder
    remedy = f"Run again later, or fetch the data yourself and put its files in {folder}."
    fetch = _fetch_files if "files" in download else _fetch_zip
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with (
            tempfile.TemporaryDirectory(prefix=".download-", dir=folder.parent) as staging,
            _alone(folder.parent),
        ):
            if not is_present(download, folder):
                fetch(download, folder, Path(staging), remedy)
    except OSError as error:
        raise InputError(
            f"Could not write to {folder}: {error.strerror}. "
            "Set TWOSTEP_DATA to a folder that you can write to and that has room."
        ) from None
    return folder
