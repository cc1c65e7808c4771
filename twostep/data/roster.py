"""Whom the study file asks for, and whom it leaves out by name."""

from dataclasses import dataclass, field

from twostep.data.cells import label, look_alikes
from twostep.data.locate import Entry, Places
from twostep.data.problems import Problems, listing
from twostep.data.sheets import text_lines


@dataclass(frozen=True)
class Roster:
    lists: dict[str, set[str]]  # the ids under each key of the study file that holds some
    found: set[str] = field(default_factory=set)  # everyone whom the files hold
    left_out: dict[str, str] = field(default_factory=dict)  # those passed over, with the reason

    @classmethod
    def of(cls, entry: Entry, places: Places) -> "Roster":
        lists = {key: ids for key, ids in entry.items() if key.endswith("subjects")}
        if isinstance(file := lists.get("subjects"), str):
            lists["subjects"] = list(filter(str.strip, text_lines(places.file(file), "utf-8")))
        lists["exclude.subjects"] = entry.get("exclude", {}).get("subjects", [])
        return cls({k: set(map(label, ids)) for k, ids in lists.items() if isinstance(ids, list)})

    def admits(self, subject: str) -> bool:
        """Note that the files hold this subject, and say whether to read their trials."""
        self.found.add(subject)
        if subject in self.lists["exclude.subjects"]:
            self.left_out[subject] = "listed in exclude.subjects"
        elif subject not in self.lists.get("subjects", [subject]):
            self.left_out[subject] = "not listed in subjects"
        return subject not in self.left_out

    def check(self, problems: Problems) -> None:
        for key, ids in self.lists.items():
            if unknown := sorted(ids - self.found):
                problems.add(
                    f"`{key}` names subjects who have no trials.",
                    "Spell each id as the data do, or remove it.",
                    [f"'{name}'" for name in unknown],
                )
        if alike := [ids for ids in look_alikes(self.found) if set(ids) - self.left_out.keys()]:
            problems.add(
                "Some ids differ only in case, by leading zeros or by '.0'.",
                "Spell each person's id one way. If they are different people, rename one.",
                map(listing, alike),
            )
