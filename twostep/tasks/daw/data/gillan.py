"""The files of Gillan et al. (2016): one per person, with no header, after a preamble."""

import zipfile
from collections.abc import Iterator, Sequence
from fnmatch import fnmatch
from itertools import batched
from pathlib import Path
from typing import Any

from twostep.data.cells import Cells, label
from twostep.data.dataset import Intake
from twostep.data.locate import Entry
from twostep.data.problems import Problems
from twostep.data.rows import Rows
from twostep.data.sheets import Sheet, positions, split_lines
from twostep.data.table import BATCH, RawTrials, assemble
from twostep.errors import InputError
from twostep.tasks.daw.data.decode import Decoder
from twostep.tasks.daw.data.settings import SCHEDULE

FIELDS = (
    *("trial", *SCHEDULE),
    *("key1", "choice1", "rt1", "common"),
    *("key2", "choice2", "state", "rt2", "reward", "constant"),
)
# The option on the left, by the first-stage key and choice.
LEFT = {("left", "1"): "1", ("right", "2"): "1", ("left", "2"): "2", ("right", "1"): "2"}
COLUMNS = (*FIELDS, "left")
SETTINGS: Entry = {
    "columns": {name: name for name in COLUMNS if name not in ("key2", "constant")},
    "codes": {"state": [2, 3], "common": [True, False]},
    # On a miss the choice field keeps a stale 2, so only the keys tell.
    "missed_when": {"key1": [-1], "key2": [-1]},
    "rt_unit": "ms",
    "reward_range": [0, 1],
    "transition_probability": 0.7,
    "citation": "Gillan, Kosinski, Whelan, Phelps & Daw (2016). eLife 5:e11305. Data: osf.io/usdgt",
}


class Experiment:
    """An "Experiment N" folder or its zip. The questionnaire file defines the sample."""

    def __init__(self, files: Sequence[Path]) -> None:
        members: list[Any] = list(files)
        if files[0].suffix.lower() == ".zip":
            try:
                archive = zipfile.ZipFile(files[0])
            except zipfile.BadZipFile:
                raise InputError(f"{files[0]} is not a whole zip. Download it again.") from None
            members = [zipfile.Path(archive, name) for name in archive.namelist()]
        members = [m for m in members if m.is_file() and not m.name.startswith(".")]
        reports = [m for m in members if fnmatch(m.name, "self_report_study*.csv")]
        if len(reports) != 1:
            raise InputError(
                f"Found {len(reports)} files self_report_study*.csv beside {files[0]}. "
                "Give one 'Experiment N' folder, or its zip, as `path`."
            )
        self._report = reports[0]
        tasks = [m for m in members if fnmatch(f"{m.parent.name}/{m.name}", "twostep_data*/*.csv")]
        self._others = sorted(member.name for member in {*members} - {*tasks, *reports})
        self._tasks = {member.stem: member for member in tasks}
        if copies := [m for m in tasks if self._tasks[m.stem] is not m]:
            raise InputError(f"{copies[0]} has a namesake in another folder. Move one elsewhere.")
        self.id_column = "subj.x" if positions(self.questionnaires().header, "subj.x") else "subj"

    @staticmethod
    def _rows(member: Any) -> Iterator[tuple[int, list[str]]]:
        try:
            # Only the preamble holds free text, and it goes unused.
            text = member.read_text(encoding="utf-8-sig", errors="replace")
        except zipfile.BadZipFile:
            raise InputError(f"{member} is damaged. Download the data again.") from None
        return split_lines(text.splitlines(), ",", strict=False)

    def questionnaires(self) -> Sheet:
        rows = self._rows(self._report)
        return Sheet(Path(str(self._report)), next(rows, (0, []))[1], rows, ",")

    def _trial_rows(self, subjects: Sequence[str], problems: Problems) -> Iterator[tuple[Any, ...]]:
        for position, subject in enumerate(subjects):
            member, started = self._tasks[subject], False
            for number, cells in self._rows(member):
                if len(cells) == len(FIELDS) and (started or cells[0].isdecimal()):
                    started = True
                    yield (*cells, LEFT.get((cells[5], cells[6]), ""), number, position)
                elif started and cells and cells[0].isdecimal() and "INSTRUCT" not in cells:
                    place = f"{member}, row {number}"
                    problems.add("Some trials are cut short.", "Download the data again.", [place])
            if not started:
                problems.add("Some files hold no trials.", "Download them again.", [str(member)])

    def read(self, intake: Intake) -> RawTrials:
        roster, problems = intake.roster, intake.problems
        intake.own_people = self.questionnaires, self.id_column
        sample = {label(row[0]) for row in self.questionnaires().select([self.id_column], problems)}
        wanted = set(filter(roster.admits, sample))
        if absent := sorted(wanted - set(self._tasks)):
            problems.add(
                f"Some people in {self._report} have no task file.",
                "Delete the folder and download it again.",
                absent,
            )
        intake.skipped |= dict.fromkeys(self._others, (None, "not a task file"))
        intake.skipped |= {
            f"{member.parent.name}/{member.name}": (subject, "not in the questionnaire file")
            for subject, member in self._tasks.items()
            if subject not in sample
        }
        subjects = sorted(wanted & set(self._tasks))
        files = [str(self._tasks[subject]) for subject in subjects]
        rows = Rows(SETTINGS, [{"subject": subject} for subject in subjects], roster)
        batches = (
            Cells.of(batch, COLUMNS, files, problems)
            for batch in batched(self._trial_rows(subjects, problems), BATCH)
        )
        return assemble(batches, rows, Decoder(SETTINGS, rows, problems), files)
