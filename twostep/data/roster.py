"""Whom the study file asks for, and whom it leaves out by name."""

from collections.abc import Collection
from dataclasses import dataclass

from twostep.data.cells import label
from twostep.data.locate import Entry, Places
from twostep.data.problems import Problems
from twostep.data.sheets import text_lines


@dataclass(frozen=True)
class Roster:
    listed: frozenset[str] | None  # None: everyone
    barred: frozenset[str]
    swapped: frozenset[str]

    @classmethod
    def of(cls, entry: Entry, places: Places) -> "Roster":
        listed = entry.get("subjects")
        if isinstance(listed, str):
            listed = filter(str.strip, text_lines(places.file(listed), "utf-8"))
        return cls(
            None if listed is None else frozenset(map(label, listed)),
            frozenset(map(label, entry.get("exclude", {}).get("subjects", []))),
            frozenset(map(label, entry.get("swapped_subjects", []))),
        )

    def reason(self, subject: str) -> str:
        if subject in self.barred:
            return "listed in exclude.subjects"
        return "" if self.listed is None or subject in self.listed else "not listed in subjects"

    def wants(self, subject: str) -> bool:
        return not self.reason(subject)

    def check(self, found: Collection[str], problems: Problems) -> None:
        lists = {
            "subjects": self.listed or frozenset(),
            "exclude.subjects": self.barred,
            "swapped_subjects": self.swapped,
        }
        for key, ids in lists.items():
            if unknown := sorted(ids.difference(found)):
                problems.add(
                    f"`{key}` names subjects who have no trials.",
                    "Spell each id as the data do, or remove it.",
                    [f"'{name}'" for name in unknown],
                )
