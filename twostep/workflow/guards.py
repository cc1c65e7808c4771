"""What keeps a run from destroying an input, and a result from passing for current."""

from collections.abc import Iterable
from pathlib import Path

from twostep.errors import InputError
from twostep.layout import OUTDATED, RECORD, REPORT, Data
from twostep.study.study import Study


def _history(out: Path) -> Path:
    """A file that is lost whenever Snakemake's own records of these results are."""
    return Path(".snakemake", "twostep", out.name)


def _refuse_inside(out: Path, files: Iterable[Path], place: str) -> None:
    for file in files:
        real = (file.resolve(), file.parent.resolve() / file.name)  # the file may be a link
        if any(path.is_relative_to(out.resolve()) for path in real):
            raise InputError(
                f"{place} reads {file}, which lies among the study's own results, where a run "
                f"deletes and replaces files. Copy it to a place outside {out}, and name the copy."
            )


def _check_inputs(study: Study, source: str, out: Path, forced: bool) -> None:
    reader, entry = study.task.reader, study.reading(source)
    places, download = reader.places(entry, study.folder), reader.download(entry)
    try:
        files = places.side_files(entry) + reader.files(entry, places)
        for file in files:
            file.open("rb").close()
    except (InputError, OSError) as error:
        if download and (forced or not (out / source / Data.dataset).exists()):
            return  # the run will fetch them
        if not out.exists():
            return  # there is nothing to lose, and the reader explains it
        fetch = " Set TWOSTEP_DATA to where they are, or add --forceall to download them again."
        raise InputError(
            f"datasets.{source}: its files are out of reach, so {out} is left as it is.\n"
            f"{error}{fetch if download else ''}"
        ) from None
    _refuse_inside(out, files, f"datasets.{source}")


def check_start(study: Study, out: Path, forced: bool) -> None:
    """Refuse a run that would do harm, before it has changed anything."""
    for source in study.sources:
        _check_inputs(study, source, out, forced)
    if (out / RECORD).exists() and not (forced or _history(out).exists()):
        raise InputError(
            f"The folder .snakemake has no record of the settings behind {out}, so nothing "
            "tells whether those results are up to date. Add --forceall to make them again. If "
            "this version made them and nothing has changed, add --forceall --touch once instead."
        )


def begin(out: Path) -> None:
    """An earlier report would outlive a run that fails, and pass for its result."""
    markers = [_history(out)]
    if (out / RECORD).exists() or (out / REPORT).exists():
        markers.append(out / OUTDATED)
    for marker in markers:
        marker.parent.mkdir(parents=True, exist_ok=True)
        marker.touch()
    (out / REPORT).unlink(missing_ok=True)
