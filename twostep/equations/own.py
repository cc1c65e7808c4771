"""Laying a lab's own part over a model, and refusing what would silently give another model."""

import ast
import difflib
from collections.abc import Iterator
from itertools import product

from twostep.equations.flatten import Flattener
from twostep.equations.language import Column, Constant, Memory
from twostep.equations.model import Parameter
from twostep.equations.parts import EquationError, Part
from twostep.equations.program import Program, active_names, target_of, walk
from twostep.equations.rehearse import rehearse

# Result tables have these columns beside one for each parameter or recorded value.
_TAKEN = {"subject", "session", "trial", "grade", "simulated", "dataset", "model"}


def _names(lines: list[ast.stmt], use: type) -> set[str]:
    return {x.id for x in walk(lines) if isinstance(x, ast.Name) and isinstance(x.ctx, use)}


def _remedy(name: str, part: Part) -> str:
    close = difflib.get_close_matches(name, part.meanings.keys() - {name}, n=1)
    return f"Did you mean {close[0]}?" if close else "Use it in an equation, or remove it."


def _misnamed(part: Part, own: Part) -> Iterator[tuple[ast.AST, str]]:
    recorded = {name.value for name, _ in Program.of(part, ["record"]).events("record")}
    functions = [x for x in part.meanings.values() if isinstance(x, ast.FunctionDef)]
    inner = set(map(target_of, walk([*functions]))) - set(part.meanings)
    read = _names(list(own.lines.values()), ast.Load)
    for name, meaning in own.meanings.items():
        old, line = part.meanings.get(name), own.lines[name]
        if isinstance(meaning, Column | Constant):
            yield line, "only the task can declare what the data hold. Remove this line."
        # A parameter may get a new range, but one that the file also uses was meant to be new.
        is_new = isinstance(meaning, Memory) or (
            isinstance(meaning, Parameter) and (name in read or not isinstance(old, Parameter))
        )
        if name in _TAKEN | recorded | inner or isinstance(old, Column) or (old and is_new):
            yield line, f"the name {name} is taken. Choose another."
        if isinstance(line, ast.FunctionDef) and name in ("bonus", "U1", "U2"):
            for option in {each.arg for each in line.args.args} - _names([line], ast.Load):
                yield line, f"{name} is the same for both options. Make it depend on {option}."
        for node in ast.walk(line):
            match node:
                case ast.Assign([ast.Name(local)]) if local not in (
                    _names([line], ast.Load) | {*own.meanings, *part.meanings}
                ):
                    yield node, f"{local} is set and never used. {_remedy(local, part | own)}"
                case ast.BinOp(ast.Name("e"), ast.Pow()) if "e" in part.meanings:
                    yield node, "e is one of the model's own names. Write exp(x) for e ** x."
                case ast.Name("choose" | "happen"):
                    yield node, "only the task says what happens on a trial. Remove this line."


def _try_out(part: Part, own: Part) -> None:
    whole = part | own
    Program.of(whole, ["choose", "happen", "record"]).check()
    before, after = (Program.of(each, ["happen"]).trial for each in (part, whole))
    if list(map(ast.dump, before)) != list(map(ast.dump, after)):
        raise EquationError(ast.Pass(), "this would change the task itself. Choose another name.")
    rehearse(Program.of(whole, ["choose", "record"]))


def _fault(part: Part, own: Part) -> EquationError | None:
    try:
        _try_out(part, own)
    except EquationError as error:
        return error
    return None


def _idle(part: Part, own: Part) -> Iterator[tuple[ast.AST, str]]:
    flat, active = Flattener(whole := part | own), active_names(whole)
    # An idle parameter is most often the result of another mistake, so it comes last.
    for name in own.meanings:
        if name not in flat.used and not isinstance(own.meanings[name], Parameter):
            yield own.lines[name], f"no choice depends on {name}. {_remedy(name, whole)}"
    for name, meaning in own.meanings.items():
        if isinstance(meaning, Memory) and name not in flat.changed:
            yield own.lines[name], f"{name} never changes. Update it in `def remember():`."
    shown = Program.of(whole, ["record"]).names - active if "show" in own.meanings else set()
    for name, meaning in own.meanings.items():
        if isinstance(meaning, Parameter | Memory) and name not in active | (
            shown if isinstance(meaning, Memory) else set()
        ):
            yield own.lines[name], f"no choice depends on {name}. Use it in one, or remove it."


def with_own(part: Part, own: Part) -> Part:
    """The part's new memories and definitions are recorded too."""
    for node, message in _misnamed(part, own):
        raise EquationError(node, message)
    if fault := _fault(part, own):
        # What shows in the model's lines is put down to the lab's line without which it is gone.
        is_own = fault.place in (vars(x).get("place") for x in walk(list(own.lines.values())))
        for name in () if is_own else own.meanings:
            rest = Part({n: x for n, x in own.meanings.items() if n != name}, own.lines)
            if name in part.meanings and str(_fault(part, rest)) != str(fault):
                raise EquationError(own.lines[name], f"with this {name}, {fault.message}")
        raise fault
    for node, message in _idle(part, own):
        raise EquationError(node, message)
    records = []
    for name, meaning in own.meanings.items():
        if isinstance(meaning, Memory | ast.expr):
            for place in product(*(range(1, n + 1) for n in getattr(meaning, "shape", ()))):
                cell = f"{name}{list(place) or ''}"
                records.append(f"record('{'_'.join([name, *map(str, place)])}', {cell})")
    return part | own | Part.parse("\n    ".join(["def show():", *records, "pass"]), "the records")
