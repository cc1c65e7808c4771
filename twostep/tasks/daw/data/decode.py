"""From a batch of text rows to trials in the workflow's own coding."""

import numpy as np
from numpy.typing import NDArray

from twostep.data.cells import BLANKS, LONGEST_MS, Cells, Mask, code, label, spellings
from twostep.data.locate import Entry
from twostep.data.problems import Problems, listing
from twostep.data.rows import Columns, Rows, as_list, numbered
from twostep.tasks.daw.data.rewards import stray_remedy
from twostep.tasks.daw.data.settings import SCHEDULE

MISSED, UNKNOWN = 0, -1  # beside the codes 1, 2, ...
NO_KEY = -1
CODED = ("choice1", "state", "choice2", "common")
MAPPING_REMEDY = (
    "Under `codes`, list first the state that the first choice commonly leads to, and in "
    "`codes.common` the code for common. Where the mapping differs between people, add "
    "`swapped_when` or `swapped_subjects`."
)


class Decoder:
    """Decodes one data set's batches. A row with a fault is reported, and marked `faulty`."""

    def __init__(self, entry: Entry, rows: Rows, problems: Problems) -> None:
        self.entry, self.rows, self.columns, self.problems = entry, rows, rows.columns, problems
        self.markers = as_list(entry.get("missed", []))
        self.codes = {role: self._codes(role) for role in CODED if role in self.columns}
        self.keys = dict.fromkeys(BLANKS, NO_KEY)
        self.has_state = "state" in self.columns or len(self._declared("choice2")) == 4

    def _declared(self, role: str) -> list[object]:
        return list(self.entry.get("codes", {}).get(role, [1, 2]))

    def _codes(self, role: str) -> dict[str, int]:
        known: dict[str, int] = {}
        for number, declared in enumerate(self._declared(role), start=1):
            for spelling in (s for value in as_list(declared) for s in spellings(value)):
                if known.setdefault(spelling, number) != number:
                    self.problems.add(f"codes.{role} lists '{spelling}' twice.", "Remove one.")
        markers = {spelling for marker in self.markers for spelling in spellings(marker)}
        if role != "common" and (both := markers & set(known)):
            self.problems.add(
                f"{listing(sorted(both))} is both a code of {role} and listed under `missed`.",
                "Where it marks a miss in one column only, use `missed_when: {column: [value]}`.",
            )
        return dict.fromkeys([*BLANKS, *markers], MISSED) | known

    def _coded(self, cells: Cells, role: str, rows: Mask) -> NDArray[np.int8]:
        column, known = self.columns[role], self.codes[role]
        values = cells.map(column, lambda cell: known.get(code(cell), UNKNOWN), np.int8)
        if role == "common" and self.has_state:
            return values  # it only serves as a check
        cells.report(
            rows & (values == UNKNOWN),
            column,
            f"has values other than the codes of {role}, {listing(self._declared(role))}",
            f"Declare your codes, as in `codes: {{{role}: [a, b]}}`. Only if a value means that no "
            "response was made, list it as in `missed: [-1]`. A task with more than two options or "
            "states cannot be analysed.",
        )
        return values

    def _choices(self, cells: Cells, subjects: Mask) -> Columns:
        """`subjects` marks the rows of those who are listed as having the swapped mapping."""
        flagged = self.rows.matching(cells, "missed_when")
        coded = {role: self._coded(cells, role, ~flagged) for role in self.codes}
        responses = [coded[role] for role in ("choice1", "state", "choice2") if role in coded]
        missed = flagged | np.any([values == MISSED for values in responses], axis=0)
        faulty = ~missed & np.any([values == UNKNOWN for values in responses], axis=0)
        played = ~missed & ~faulty

        swapped = subjects | self.rows.matching(cells, "swapped_when")
        choice1, choice2 = (
            np.where(swapped, 3 - coded["choice1"], coded["choice1"]),
            coded["choice2"],
        )
        states = {"state": coded["state"]} if "state" in coded else {}
        if len(self._declared("choice2")) == 4:
            states["choice2"], choice2 = (choice2 + 1) // 2, 2 - choice2 % 2
        known = dict.fromkeys(states, played)
        if "common" in coded:
            column, known["common"] = self.columns["common"], played & (coded["common"] > 0)
            if self.has_state:
                remedy = "Check `codes.common`, or remove `common` from `columns`."
                cells.tolerate(played & ~known["common"], column, remedy)
            else:
                blank = played & (coded["common"] == MISSED)
                cells.report(blank, column, "is empty on complete trials", "Fill it in.")
                played = known["common"]
            states["common"] = np.where(coded["common"] == 1, choice1, 3 - choice1)
        (source, state), *others = states.items()
        for role, other in others:
            cells.report(
                known[role] & (other != state),
                self.columns[role],
                f"contradicts the state in column '{self.columns[source]}'",
                MAPPING_REMEDY,
            )
        return self._sides(cells, played, swapped) | {
            "choice1": choice1,
            "state": state,
            "choice2": choice2,
            "swapped": swapped,
            "missed": missed,
            "faulty": ~missed & ~played,
        }

    def _sides(self, cells: Cells, played: Mask, swapped: Mask) -> Columns:
        if not (column := self.columns.get("left")):
            return {}
        left = cells.map(column, lambda cell: self.codes["choice1"].get(code(cell), 0), np.int8)
        cells.report(
            played & (left == 0),
            column,
            f"lacks a code of choice1, {listing(self._declared('choice1'))}, on complete trials",
            "It must name the first-stage option that was shown on the left. Fill it in, add its "
            "spellings to `codes.choice1`, or remove `left` from `columns`.",
        )
        return {"left": np.where(swapped, 3 - left, left)}

    def _measures(self, cells: Cells, played: Mask) -> Columns:
        column, (low, high) = self.columns["reward"], self.entry["reward_range"]
        remedy = stray_remedy(column)
        if labels := self.entry.get("codes", {}).get("reward"):
            lost, won = (cells.among(column, as_list(values)) for values in labels)
            reward = np.select([played & lost, played & won], [low, high], np.nan)
            cells.report(played & ~lost & ~won, column, "has undeclared codes", remedy)
        else:
            hint = " For words, add `codes: {reward: [loss, win]}`."
            reward = cells.numbers(column, played, remedy + hint)
        outside = (reward < low) | (reward > high)
        fault = f"has rewards outside `reward_range: [{low}, {high}]`"
        cells.report(outside, column, fault, remedy)
        found = {"reward": np.where(outside, np.nan, np.round((reward - low) / (high - low), 12))}

        for role in (role for role in ("rt1", "rt2") if role in self.columns):
            column = self.columns[role]
            timed = played & ~cells.among(column, self.markers) if self.markers else played
            time = cells.parse(column, timed) * (1000 if self.entry["rt_unit"] == "s" else 1)
            wrong = timed & ~((time >= 0) & (time <= LONGEST_MS))
            wrong[wrong] = [code(cell) not in BLANKS for cell in cells.text[column][wrong]]
            remedy = (
                "Check `rt_unit`, or remove the column from `columns`. If such a time marks a "
                f"missed trial, add `missed_when: {{{column}: [the value]}}`."
            )
            cells.tolerate(wrong, column, remedy)
            found[role] = np.where(wrong, np.nan, np.round(time, 3))
        for role in (role for role in SCHEDULE if role in self.columns):
            found[role] = cells.parse(self.columns[role], played)
            remedy = "Fill them in, or remove the schedule from `columns`."
            cells.tolerate(played & np.isnan(found[role]), self.columns[role], remedy)
        if column := self.columns.get("key1", ""):
            found["key1"] = numbered(cells.map(column, code, object), self.keys)
            remedy = "Fill them in, or remove `key1` from `columns`."
            cells.tolerate(played & (found["key1"] == NO_KEY), column, remedy)
        return found

    def __call__(self, cells: Cells, found: Columns) -> Columns:
        if not set(self.columns.values()) <= set(cells.text):
            # The missing column has been reported. The codes in the others can still be checked.
            for role in (role for role in self.codes if self.columns[role] in cells.text):
                self._coded(cells, role, ~self.rows.matching(cells, "missed_when"))
            return {}
        swapped = self.entry.get("swapped_subjects", [])
        listed = [self.rows.subjects.get(label(subject), -1) for subject in swapped]
        found |= self._choices(cells, np.isin(found["subject"], listed))
        found |= self._measures(cells, ~found["missed"] & ~found["faulty"])
        found["faulty"] |= ~found["missed"] & np.isnan(found["reward"])
        return found
