"""Collecting what is wrong with a data set, so that the user hears all of it at once."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice

from twostep.errors import InputError

EXAMPLES = 5  # places shown for each kind of fault
LOGGED = 10_000
# Faulty cells that a column may have if the analysis can do without them.
FEW_GLITCHES, SHARE_OF_GLITCHES = 3, 0.01

log = logging.getLogger(__name__)


def listing(items: Iterable[object], most: int = 12) -> str:
    names = [f"'{item}'" for item in items]
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


@dataclass
class _Fault:
    remedy: str
    count: int = 0
    places: list[str] = field(default_factory=list)


class Problems:
    def __init__(self, dataset: str) -> None:
        self._dataset = dataset
        self._faults: dict[str, _Fault] = {}
        self._glitches: dict[str, _Fault] = {}

    def __bool__(self) -> bool:
        return bool(self._faults)

    def add(self, fault: str, remedy: str, places: Iterable[str] = (), count: int = 0) -> None:
        """Note a fault. With a `count` of its places, only the first few of them are looked at."""
        if not count:
            places = list(places)
            count = len(places)
        known = self._faults.setdefault(fault, _Fault(remedy))
        known.count += count
        known.places += islice(places, EXAMPLES - len(known.places))

    def tolerate(self, column: str, remedy: str, places: Iterable[str], count: int) -> None:
        """Note faulty cells that the analysis can do without. `settle` decides on them."""
        known = self._glitches.setdefault(column, _Fault(remedy))
        known.count += count
        known.places += islice(places, LOGGED - len(known.places))

    def settle(self, trials: int) -> list[str]:
        """Refuse each column with many faulty cells, and give a note on those with a few."""
        notes = []
        for column, found in self._glitches.items():
            if found.count > max(FEW_GLITCHES, SHARE_OF_GLITCHES * trials):
                fault = f"Column '{column}' has too many impossible values to be trusted."
                self.add(fault, found.remedy, found.places, found.count)
                continue
            log.warning("These cells count as unknown:\n%s", "\n".join(found.places))
            notes.append(
                f"Column '{column}' has an impossible value in {found.count:,} of {trials:,} "
                "trials, where it counts as unknown. The trials are kept."
            )
        return notes

    @contextmanager
    def collecting(self) -> Iterator[None]:
        """Carry on after a step that refuses its input."""
        try:
            yield
        except InputError as error:
            self.add(str(error), "")

    def refuse(self) -> None:
        if not self:
            return
        lines = [f"Data set '{self._dataset}' cannot be used yet."]
        for number, (fault, found) in enumerate(self._faults.items(), start=1):
            lines.append(f"\n{number}. {fault}")
            lines += [f"     {place}" for place in found.places]
            if found.count > len(found.places):
                lines.append(f"     and {found.count - len(found.places):,} more")
            if found.remedy:
                lines.append(f"   {found.remedy}")
        raise InputError("\n".join(lines))
