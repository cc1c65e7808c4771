"""Reading an entry with `format: kim2019`."""

import re
from pathlib import Path

import pandas as pd

from twostep.data.cells import LONGEST_MS
from twostep.data.dataset import Dataset, Intake
from twostep.data.locate import Entry, Places
from twostep.data.problems import Problems
from twostep.data.repeats import Course, check_repeats
from twostep.tasks.arbitration.encoding import TIMEOUTS
from twostep.tasks.arbitration.matfile import REMEDY, TIMES, read_sessions
from twostep.tasks.arbitration.source import is_download, manifest

CITATION = (
    "Kim, D., Park, G. Y., O'Doherty, J. P., & Lee, S. W. (2019). Task complexity interacts with "
    "state-space uncertainty in the arbitration between model-based and model-free learning. "
    "Nature Communications, 10, 5738. doi:10.1038/s41467-019-13632-1"
)
FILE_NAME = re.compile(r"(sbj\d+)_(pre|fmri)_info\.mat")
EVENTS = ["choice1", "state", "choice2", "final_state", "reward"]
COURSE = Course(EVENTS, ["choice1", "choice2"], list(TIMES))
FLAGGED_SHARE = 0.1
TIMEOUT_NOTES = {
    "choices": "The models take them for the subject's own, as the authors did.",
    "random": "The models take them for the random draws that they were.",
}


def join_sessions(
    subject: str, training: list[pd.DataFrame], main: list[pd.DataFrame]
) -> pd.DataFrame:
    """A subject's trials. Training comes first, as session 0: models learn from it, unscored."""
    practice = pd.concat(training, ignore_index=True).assign(trial=lambda rows: rows.index + 1)
    trials = pd.concat(
        session.assign(subject=subject, session=str(n), training=int(n == 0), scored=int(n > 0))
        for n, session in enumerate([practice, *main])
    )
    leading = ["subject", "session", "trial"]
    return trials[[*leading, *trials.columns.drop(leading)]]


def _by_subject(files: list[Path], problems: Problems) -> dict[str, dict[str, Path]]:
    subjects: dict[str, dict[str, Path]] = {}
    for file in files:
        if match := FILE_NAME.fullmatch(file.name):
            subjects.setdefault(match[1], {})[match[2]] = file
        else:
            problems.add(
                "Some files are not named like sbj01_pre_info.mat or sbj01_fmri_info.mat.",
                "Number them, so that no participant's name reaches the results.",
                [str(file)],
            )
    return dict(sorted(subjects.items()))


def _read(subjects: dict[str, dict[str, Path]], problems: Problems) -> list[pd.DataFrame]:
    read = []
    for subject, files in subjects.items():
        if len(files) < 2:
            remedy = "Each needs sbjNN_pre_info.mat (training) and sbjNN_fmri_info.mat."
            problems.add("Some subjects have only one file.", remedy, map(str, files.values()))
            continue
        with problems.collecting():
            training, main = read_sessions(files["pre"]), read_sessions(files["fmri"])
            read.append(join_sessions(subject, training, main))
    return read


def _check(trials: pd.DataFrame, intake: Intake) -> None:
    def where(index: int) -> str:
        return "subject '{subject}', session {session}, trial {trial}".format(**trials.loc[index])

    for name in TIMES:
        if len(wrong := trials.index[~trials[name].between(0, LONGEST_MS)]):
            intake.problems.tolerate(name, REMEDY, map(where, wrong), len(wrong))
            trials.loc[wrong, name] = float("nan")
    intake.notes += intake.problems.settle(len(trials))
    runs = trials.astype({"subject": "category", "session": "category"})
    check_repeats(runs, COURSE, where, intake.problems)


def _quality(trials: pd.DataFrame, limit: float) -> pd.DataFrame:
    timeouts = trials.loc[trials["training"] == 0].set_index("subject")[TIMEOUTS].sum(axis=1)
    quality = timeouts.groupby("subject").agg(trials="size", timeouts="sum").reset_index()
    share = quality["timeouts"] / (2 * quality["trials"])
    flag = f"more than {FLAGGED_SHARE:.0%} of choices timed out"
    return quality.assign(
        kept=quality["trials"],
        share_missed=share,
        flags=(share > FLAGGED_SHARE).map({True: flag, False: ""}),
        reason=(share > limit).map({True: "more timeouts than max_share_missed", False: ""}),
    )


def _notes(kept: pd.DataFrame, entry: Entry) -> list[str]:
    notes = ["Training trials are not counted; the models learn from them."]
    if timeouts := kept["timeouts"].sum():
        notes.append(
            f"The computer made {timeouts:,} of the {2 * kept['trials'].sum():,} choices, after a "
            f"timeout. {TIMEOUT_NOTES[entry['timeouts']]}"
        )
    return notes


def read_dataset(name: str, entry: Entry, files: list[Path], places: Places) -> Dataset:
    simulated = "simulate" in entry or entry.get("simulated", False)
    intake = Intake(name, entry | {"simulated": simulated}, places, files)
    problems, roster, authors = intake.problems, intake.roster, manifest("sha256")
    altered = [str(file) for file in files if intake.inputs[str(file)] != authors.get(file.name)]
    if altered and is_download(entry):
        problems.add("Some files are not the authors'.", f"{REMEDY} Or delete it.", altered)
    found = _by_subject(files, problems)
    read = _read({key: value for key, value in found.items() if roster.admits(key)}, problems)
    roster.check(problems)
    if not read and not problems:
        problems.add("No subject is left.", "Check `subjects` and `exclude`.")
    if not read:
        problems.refuse()

    trials = pd.concat(read, ignore_index=True)
    _check(trials, intake)
    problems.refuse()
    quality = _quality(trials, entry.get("exclude", {}).get("max_share_missed", 1))
    subjects = intake.choose(quality)
    intake.notes += _notes(quality[~quality["excluded"]], entry)
    record = {
        "task": "arbitration",
        # Only the whole published sample can replicate the published figures.
        "published_sample": not (altered or simulated) and 2 * len(subjects) == len(authors),
        "timeouts": entry["timeouts"],
        "citation": entry.get("citation", "" if altered else CITATION),
    }
    trials = trials[trials["subject"].isin(subjects)].reset_index(drop=True)
    return intake.dataset(trials, quality, pd.DataFrame(), record)
