"""A flattened model, put in order and checked: what the kernel and Stan are printed from."""

import ast
import copy
import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property, reduce
from typing import Any, NamedTuple, Self

from twostep.equations.algebra import OPERATORS, names_in
from twostep.equations.flatten import Flattener
from twostep.equations.language import Column, Constant, Memory
from twostep.equations.model import Parameter
from twostep.equations.parts import EquationError, Meaning, Part

_ROUNDS = 8  # after so many passes, a whole number that still grows counts as unbounded


class Kind(IntEnum):
    WHOLE, REAL, VARYING = range(3)  # only the last depends on a parameter


class Range(NamedTuple):
    kind: Kind
    low: float = -math.inf
    high: float = math.inf

    def join(self, other: "Range") -> "Range":
        kind = max(self.kind, other.kind)
        return Range(kind, min(self.low, other.low), max(self.high, other.high))


def walk(lines: list[ast.stmt]) -> Iterator[ast.AST]:
    return (node for line in lines for node in ast.walk(line))


def event(line: ast.AST) -> tuple[str, list[Any]]:
    """A line's call of choose, happen or record, with its arguments; else no name."""
    match line:
        case ast.Expr(ast.Call(ast.Name(name), arguments)):
            return name, arguments
    return "", []


def target_of(line: ast.AST) -> str:
    return next(names_in(line.targets[0])) if isinstance(line, ast.Assign) else ""


def _pruned(lines: list[ast.stmt], events: Collection[str], needed: set[str]) -> list[ast.stmt]:
    """The lines that these events rest on. `needed` grows by the names that they read."""
    kept = []
    for line in lines:
        if isinstance(line, ast.If | ast.For):
            line = copy.copy(line)
            line.body, line.orelse = (_pruned(x, events, needed) for x in (line.body, line.orelse))
            if not line.body and not line.orelse:
                continue
            needed.update(names_in(line.test) if isinstance(line, ast.If) else ())
        elif target_of(line) in needed or event(line)[0] in events:
            needed.update(names_in(line))
        else:
            continue
        kept.append(line)
    return kept


@dataclass(frozen=True)
class Program:
    meanings: dict[str, Meaning]
    setup: list[ast.stmt]  # definitions that are the same on every trial
    starts: dict[str, ast.expr]  # of each memory
    trial: list[ast.stmt]

    @classmethod
    def of(cls, part: Part, events: Collection[str], steady: Collection[str] = ()) -> Self:
        """All that the named events need. A likelihood needs only "choose"."""
        flat = Flattener(part, steady, {"happen", "record"} - set(events))
        memories = [name for name, each in part.meanings.items() if isinstance(each, Memory)]
        starts = {name: flat.start_of(name) for name in memories}
        changing = {n for n, each in part.meanings.items() if isinstance(each, Memory | Column)}
        for name, lines in flat.definitions.items():
            if any(changing.intersection(names_in(line)) for line in lines):
                changing.add(name)
        # A definition sees the memories as they were when the trial began.
        trial, setup = flat.lines, list[ast.stmt]()
        for name, lines in reversed(flat.definitions.items()):
            due = (
                i
                for i, line in enumerate(trial)
                if name in names_in(line) or any(target_of(x) in starts for x in ast.walk(line))
            )
            block, place = (trial, next(due, 0)) if name in changing else (setup, 0)
            block[place:place] = lines
        for name, start in starts.items():
            if changing.intersection(names_in(start)):
                raise EquationError(start, f"{name} must start from numbers and parameters alone.")

        needed, size = set[str](), -1
        while size < len(needed):
            size = len(needed)
            kept = [_pruned(block, events, needed) for block in (setup, trial)]
            needed.update(*(names_in(starts[name]) for name in needed & set(starts)))
        return cls(
            part.meanings, kept[0], {n: x for n, x in starts.items() if n in needed}, kept[1]
        )

    @cached_property
    def names(self) -> set[str]:
        nodes = [*self.setup, *self.starts.values(), *self.trial]
        return {name for node in nodes for name in names_in(node)}

    def declared[T](self, kind: type[T]) -> dict[str, T]:
        """The declarations of one kind that the program uses."""
        return {n: x for n, x in self.meanings.items() if isinstance(x, kind) and n in self.names}

    def events(self, name: str) -> list[list[Any]]:
        return [event(line)[1] for line in walk(self.trial) if event(line)[0] == name]

    @cached_property
    def choices(self) -> list[str]:
        """The outcomes that are chosen, which is one for each stage."""
        lines = (line for top in self.trial for line in ast.walk(top) if event(line)[0] == "choose")
        return list(dict.fromkeys(event(line)[1][0].id for line in lines))

    @cached_property
    def variables(self) -> dict[str, Range]:
        """What each name may hold. All but parameters, constants and columns are assigned to."""
        known = {name: Range(Kind.VARYING) for name in self.declared(Parameter)}
        known |= {name: Range(Kind.REAL) for name in self.declared(Constant)}
        for name, column in self.declared(Column).items():
            known[name] = Range(Kind.WHOLE, *column.levels) if column.levels else Range(Kind.REAL)

        def assignments(lines: list[ast.stmt], test: Kind) -> Iterator[tuple[str, Range]]:
            for line in lines:
                if isinstance(line, ast.Assign):
                    found = _range_of(line.value, known)
                    yield target_of(line), found._replace(kind=max(found.kind, test))
                elif isinstance(line, ast.For):
                    yield ast.unparse(line.target), _range_of(line.iter, known)
                    yield from assignments(line.body, test)
                elif isinstance(line, ast.If):
                    varies = _range_of(line.test, known).kind == Kind.VARYING
                    yield from assignments(
                        line.body + line.orelse, Kind.VARYING if varies else test
                    )

        starts = [ast.Assign([ast.Name(name)], start) for name, start in self.starts.items()]
        before, passes = dict[str, Range](), 0
        while before != known:
            before, passes = dict(known), passes + 1
            for name, found in assignments([*self.setup, *starts, *self.trial], Kind.WHOLE):
                new = (old := known.get(name, found)).join(found)
                low = new.low if new.low == old.low else -math.inf
                high = new.high if new.high == old.high else math.inf
                known[name] = Range(new.kind, low, high) if passes > _ROUNDS else new
        return known

    def kind_of(self, node: ast.expr) -> Kind:
        return _range_of(node, self.variables).kind

    def check(self) -> None:
        """Refuse what would look into the future, or outside a memory."""
        outcomes = {name for name, column in self.declared(Column).items() if column.is_outcome}
        unset = outcomes | {target_of(line) for line in walk(self.trial)} - set(self.starts)
        self._check_order(self.trial, unset, outcomes)
        for node in walk(self.setup + self.trial):
            match node:
                case ast.Subscript(ast.Name(name), ast.Tuple(indices)):
                    for index, size in zip(indices, self.declared(Memory)[name].shape, strict=True):
                        kind, low, high = _range_of(index, self.variables)
                        if kind != Kind.WHOLE or not 1 <= low <= high <= size:
                            raise EquationError(
                                node,
                                f"the places of {name} are the whole numbers from 1 to {size}, and "
                                f"`{ast.unparse(index)}` may be something else. Count from 1, or "
                                "make the memory larger.",
                            )
                case ast.BinOp(left, ast.Mod() | ast.FloorDiv(), right):
                    x, y = (_range_of(each, self.variables) for each in (left, right))
                    if x.join(y).kind != Kind.WHOLE or x.low < 0 or y.low < 1:
                        raise EquationError(node, "% and // take only whole numbers from 0 up.")
                case ast.If(test) if self.kind_of(test) == Kind.VARYING:
                    if any(event(line)[0] for line in ast.walk(node)):
                        raise EquationError(
                            node, "under a test of a parameter, only assign values."
                        )

    def _check_order(self, lines: list[ast.stmt], unset: set[str], outcomes: set[str]) -> None:
        for line in lines:
            kind, arguments = event(line)
            if kind in ("choose", "happen"):
                unset.discard(arguments[0].id)
            is_plain = isinstance(line, ast.Assign) and isinstance(line.targets[0], ast.Name)
            read = getattr(line, "test", getattr(line, "iter", line.value if is_plain else line))  # type: ignore[attr-defined]
            shared = walk(vars(line).get("utilities", []))
            for node in [*ast.walk(read), *(x for x in shared if vars(x).get("id") in outcomes)]:
                if isinstance(node, ast.Name) and node.id in unset:
                    raise EquationError(
                        node,
                        f"{node.id} is not known yet at the point of the trial that needs this. "
                        "To use an earlier trial's value, keep it in a memory.",
                    )
            if isinstance(line, ast.If | ast.For):
                yes, no = set(unset), set(unset)
                self._check_order(line.body, yes, outcomes)
                self._check_order(line.orelse, no, outcomes)
                unset &= yes | no - outcomes if isinstance(line, ast.If) else yes
            unset.discard(target_of(line))


def active_names(part: Part) -> set[str]:
    """The names that some choice depends on, given that some memories may never change."""
    steady = {name for name, meaning in part.meanings.items() if isinstance(meaning, Memory)}
    while changed := steady & Flattener(part, steady, ["happen", "record"]).changed:
        steady -= changed
    return Program.of(part, ["choose"], steady).names


def _range_of(node: ast.expr, known: dict[str, Range]) -> Range:
    match node:
        case ast.Constant(int() as value):
            return Range(Kind.WHOLE, value, value)
        case ast.Name(name) | ast.Subscript(ast.Name(name)):
            return known.get(name, Range(Kind.WHOLE, 1, 1))
        case ast.IfExp(test, yes, no):
            varies = _range_of(test, known).kind == Kind.VARYING
            return (
                Range(Kind.VARYING) if varies else _range_of(yes, known).join(_range_of(no, known))
            )
        case ast.Compare(left, _, [right]):
            kind = _range_of(left, known).join(_range_of(right, known)).kind
            return Range(kind) if kind == Kind.VARYING else Range(Kind.WHOLE, 0, 1)
        case ast.Tuple(items):
            return reduce(Range.join, (_range_of(item, known) for item in items))
        case ast.Call(ast.Name(name), arguments) if arguments:
            kinds, lows, highs = zip(*(_range_of(x, known) for x in arguments), strict=True)
            if pick := {"max": max, "min": min}.get(name):
                return Range(max(kinds), pick(lows), pick(highs))
            return Range(max(*kinds, Kind.WHOLE if name == "abs" else Kind.REAL))
        case ast.BinOp(left, sign, right):
            x, y = _range_of(left, known), _range_of(right, known)
            kind = max(x.kind, y.kind, Kind(isinstance(sign, ast.Div | ast.Pow)))
            if kind != Kind.WHOLE or (isinstance(sign, ast.FloorDiv) and y.low < 1):
                return Range(kind)
            if isinstance(sign, ast.Mod):
                return Range(kind, 0, y.high - 1)
            ends = [OPERATORS[type(sign)](a, b) for a in x[1:] for b in y[1:]]
            return Range(kind) if any(map(math.isnan, ends)) else Range(kind, min(ends), max(ends))
    return Range(Kind.REAL)
