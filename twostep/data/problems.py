"""Collecting what is wrong with a data set, so that the user hears all of it at once."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice

from twostep.errors import InputError

EXAMPLES = 5  # places shown for each kind of fault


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
