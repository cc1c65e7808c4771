"""hBayesDM's layout for its two-step models, as settings of the table reader."""

from pathlib import Path

from twostep.data.locate import Entry
from twostep.data.sheets import open_sheet, positions
from twostep.tasks.daw.data.settings import SCHEDULE

COLUMNS = {
    "subject": "subjID",
    "choice1": "level1_choice",
    "choice2": "level2_choice",
    "reward": "reward",
}
OPTIONAL = (
    {"trial": "trial"},
    dict(zip(SCHEDULE, ("A1prob", "A2prob", "B1prob", "B2prob"), strict=True)),
)


def table_settings(file: Path, entry: Entry) -> Entry:
    header = open_sheet(file, list(COLUMNS.values()), entry).header
    columns = dict(COLUMNS)
    for group in OPTIONAL:
        if all(positions(header, name) for name in group.values()):
            columns |= group
    return {
        "columns": columns,
        "codes": {"choice2": [1, 2, 3, 4]},
        "gaps_are_missed": "trial" in columns,
        "reward_range": [0, 1],
        "transition_probability": 0.7,
    }
