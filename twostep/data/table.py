"""From files to one compact, sorted table of all their trials."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, SupportsInt

import numpy as np
import pandas as pd
from tqdm import tqdm

from twostep.data.cells import Cells, label
from twostep.data.locate import Entry
from twostep.data.problems import Problems
from twostep.data.rows import Columns, Rows, rules_of
from twostep.data.sheets import open_sheet, positions
from twostep.errors import InputError

MAX_ROWS = 20_000_000
BATCH = 50_000  # rows held as text at a time


@dataclass
class RawTrials:
    """Every trial read, missed ones included, with the `file` and `row` that it came from."""

    table: pd.DataFrame
    files: Sequence[str]
    filtered: int  # rows that `keep_rows` or `drop_rows` removed

    def place(self, position: SupportsInt) -> str:
        file, row = (self.table[name].iloc[int(position)] for name in ("file", "row"))
        return f"{self.files[file]}, row {row}"

    def who(self, position: SupportsInt) -> str:
        row, several = self.table.iloc[int(position)], len(self.table["session"].cat.categories) > 1
        within = f", session '{row['session']}'" if several else ""
        return f"subject '{row['subject']}'{within} ({self.place(position)})"


def name_fields(file: Path, pattern: str) -> dict[str, str]:
    """What {subject} and {session} stand for in the end of a file's path."""
    wildcards = {
        "{subject}": "(?P<subject>[^/]+?)",
        "{session}": "(?P<session>[^/]+?)",
        "*": "[^/]*",
    }
    expression = ""
    for part in re.split(r"(\{subject\}|\{session\}|\*)", pattern):
        expression += wildcards.get(part, re.escape(part))
        if part.startswith("{") and part in wildcards:
            wildcards[part] = f"(?P={part[1:-1]})"
    match = re.search(f"(?:^|/){expression}$", file.as_posix())
    if not match:
        raise InputError(
            f"{file} does not fit `file_name: {pattern}`. Correct the pattern or the name. "
            "If the file holds no trials, narrow `path` to a glob."
        )
    return {role: label(text) for role, text in match.groupdict().items()}


def wanted_columns(entry: Entry) -> list[str]:
    names = [*entry["columns"].values(), *(column for _, column, _ in rules_of(entry))]
    return list(dict.fromkeys(map(str, names)))


def check_size(files: Sequence[Path]) -> None:
    """Counting lines is far quicker than reading them."""
    rows = -len(files)  # each has a header
    for file in files:
        with suppress(OSError), file.open("rb") as stream:  # the reader explains a fault
            while block := stream.read(1 << 22):
                rows += block.count(b"\n") or block.count(b"\r")
                if rows > MAX_ROWS:
                    raise InputError(
                        f"By {file} there are more than {MAX_ROWS:,} rows. Split the people "
                        "between two data sets, each with files of its own."
                    )


def holds_trials(file: Path, entry: Entry) -> bool:
    wanted = wanted_columns(entry)
    with suppress(InputError):
        header = open_sheet(file, wanted, entry).header
        return 2 * sum(bool(positions(header, name)) for name in wanted) > len(wanted)
    return False


def batches(files: Sequence[Path], entry: Entry, problems: Problems) -> Iterator[Cells]:
    wanted, names = wanted_columns(entry), [str(file) for file in files]
    rows: list[tuple[Any, ...]] = []
    kind: tuple[list[str], str | None] = ([], None)  # a batch's rows share columns and separator

    def batch() -> Cells:
        cells = Cells.of(rows, wanted, names, problems)
        cells.separator, cells.decimal = kind[1], entry.get("decimal")
        cells.text = {name: cells.text[name] for name in kind[0]}
        rows.clear()
        return cells

    for number, file in enumerate(tqdm(files, "Reading", unit="file", delay=5)):
        with problems.collecting():
            sheet = open_sheet(file, wanted, entry)
            present = [name for name in wanted if positions(sheet.header, name)]
            if rows and (present, sheet.separator) != kind:
                yield batch()
            kind, empty = (present, sheet.separator), True
            for row in sheet.select(wanted, problems):
                rows.append((*row, number))
                empty = False
                if len(rows) == BATCH:
                    yield batch()
            if empty:
                problems.add(
                    "Some files hold no trials.", "Restore them, or narrow `path`.", [str(file)]
                )
    if rows:
        yield batch()


def _sorted_names(codes: Any, names: Iterable[str]) -> pd.Categorical:
    named = pd.Categorical.from_codes(codes, pd.Index(list(names), dtype="str"))
    named = named.remove_unused_categories()
    return named.reorder_categories(sorted(named.categories))


def assemble(
    batches: Iterable[Cells],
    rows: Rows,
    decode: Callable[[Cells, Columns], Columns],
    files: Sequence[str],
) -> RawTrials:
    """`decode` adds the task's own columns to those that say whose trial each row is."""
    # A buffer grows in place; joining a list of arrays would hold the table in memory twice.
    buffers: dict[str, tuple[Any, bytearray]] = {}
    for cells in batches:
        rows.select(cells)
        found, sound = rows.identify(cells)
        for name, values in decode(cells, found).items():
            buffers.setdefault(name, (values.dtype, bytearray()))[1].extend(values[sound].tobytes())
    if not buffers:
        return RawTrials(pd.DataFrame(), files, rows.filtered)

    columns: dict[str, Any] = {
        name: np.frombuffer(data, kind) for name, (kind, data) in buffers.items()
    }
    buffers.clear()
    columns["subject"] = _sorted_names(columns["subject"], rows.subjects)
    columns["session"] = _sorted_names(columns["session"], rows.sessions)
    order = np.lexsort((columns["trial"], columns["session"].codes, columns["subject"].codes))
    for name in columns:
        columns[name] = columns[name][order]
    return RawTrials(pd.DataFrame(columns, copy=False), files, rows.filtered)
