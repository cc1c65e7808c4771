"""Reading a part of a model from its file, and laying parts over one another."""

import ast
import copy
import keyword
import re
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any, Self

from twostep.equations.algebra import FUNCTIONS
from twostep.equations.language import DECLARATIONS, Column, Constant, Memory
from twostep.equations.model import Model, Parameter
from twostep.errors import InputError

# An expression is a definition, such as `d2 = reward - Q[state, choice2]`.
type Meaning = Parameter | Memory | Column | Constant | ast.expr | ast.FunctionDef

BUILT_IN = f"sum, {', '.join(FUNCTIONS)}"


class EquationError(InputError):
    def __init__(self, node: ast.AST, message: str) -> None:
        self.place, self.message = place_of(node), message
        super().__init__(f"{self.place}: {message}")


def place_of(node: ast.AST) -> str:
    return str(vars(node).get("place", "the equations"))


def placed[T: ast.AST](node: T, source: ast.AST) -> T:
    """A new node keeps the file and line of the one that it came from."""
    vars(node).setdefault("place", place_of(source))
    return node


def identifier(parameter: str) -> str:
    """Equations write `lambda` as `lambda_`, since Python has taken that word."""
    return parameter + "_" * keyword.iskeyword(parameter)


def body_of(function: ast.FunctionDef) -> list[ast.stmt]:
    return [line for line in function.body if not _is_idle(line)]


def _is_idle(line: ast.stmt) -> bool:
    is_text = isinstance(line, ast.Expr) and isinstance(line.value, ast.Constant)
    return is_text or isinstance(line, ast.Import | ast.ImportFrom | ast.Global | ast.Pass)


def _is_for_editors(line: ast.Import | ast.ImportFrom) -> bool:
    """Imports do nothing, so only those are let through that bring what a name means anyway."""
    module, names = getattr(line, "module", None) or "", {name.name for name in line.names}
    is_known = module.startswith("twostep.") or names <= {*(FUNCTIONS if module == "math" else ())}
    return (is_known or names == {"math"}) and not any(name.asname for name in line.names)


def _declare(name: str, call: ast.Call, kind: str) -> Meaning:
    try:
        options: dict[str, Any] = {
            str(each.arg): each.value if each.arg == "start" else ast.literal_eval(each.value)
            for each in call.keywords
        }
        declared: Meaning = DECLARATIONS[kind](*map(ast.literal_eval, call.args), **options)
    except ValueError:
        raise EquationError(call, f"write the arguments of {kind} as plain values.") from None
    except TypeError as error:
        raise EquationError(call, f"{error}. docs/own-models.md shows how to call it.") from None
    if isinstance(declared, Parameter):
        low, high = declared.bounds or (0, 1)
        numbers = (low, high, declared.mean, declared.mean_scale, declared.sd_scale)
        if not isinstance(declared.meaning, str) or any(
            type(x) not in (int, float) for x in numbers
        ):
            raise EquationError(call, f"give {kind} a meaning in quotes first, and then numbers.")
        if low >= high or min(declared.mean_scale, declared.sd_scale) <= 0:
            raise EquationError(call, "`low` must be below `high`, and both scales above 0.")
        return replace(declared, name=name[:-1] if keyword.iskeyword(name[:-1]) else name)
    if isinstance(declared, Memory) and not all(
        type(n) is int and 0 < n <= 50 for n in declared.shape
    ):
        raise EquationError(call, "give a memory's sizes as whole numbers from 1 to 50.")
    return declared


@dataclass(frozen=True)
class Part:
    """Names with their meanings, and the line that gave each."""

    meanings: dict[str, Meaning] = field(default_factory=dict)
    lines: dict[str, ast.stmt] = field(default_factory=dict)

    @classmethod
    def parse(cls, text: str, origin: str) -> Self:
        try:
            tree = ast.parse(text)
        except SyntaxError as error:
            is_keyword = re.search(r"\blambda\b", error.text or "")
            remedy = "Write lambda_." if is_keyword else "Check brackets, colons and indentation."
            raise InputError(
                f"{origin}, line {error.lineno}: Python cannot read this ({error.msg}). {remedy}"
            ) from None
        if all(map(_is_idle, tree.body)) and origin.endswith(".py"):
            raise InputError(f"{origin} holds no equations. Write them, and save the file.")
        for node in ast.walk(tree):
            if line := getattr(node, "lineno", None):
                vars(node)["place"] = f"{origin}, line {line}"
            if isinstance(node, ast.Import | ast.ImportFrom) and not _is_for_editors(node):
                raise EquationError(
                    node, f"a model cannot import this. Remove the line, and use {BUILT_IN}."
                )
            name = getattr(node, "id", None) or getattr(node, "name", None)
            if name and (not name.isascii() or name[0] == "_" or name.endswith("__")):
                raise EquationError(node, f"write '{name}' in plain letters, with a letter first.")
        part = cls()
        for statement in tree.body:
            if not _is_idle(statement):
                part._add(statement)
        return part

    def _add(self, line: ast.stmt) -> None:
        meaning: Meaning
        match line:
            case ast.FunctionDef(name=name):
                meaning = line
            case ast.Assign([ast.Name(name)], ast.Call(ast.Name(kind)) as call) if (
                kind in DECLARATIONS
            ):
                meaning = _declare(name, call, kind)
            case ast.Assign([ast.Name(name)], meaning):
                pass
            case _:
                raise EquationError(
                    line, "outside a function, a line must read `name = ...`. Move it into one."
                )
        if name in self.meanings:
            raise EquationError(line, f"{name} is already set further up. Keep one of the two.")
        self.meanings[name], self.lines[name] = meaning, line

    @classmethod
    def of(cls, model: Model) -> "Part":
        parameters = {identifier(parameter.name): parameter for parameter in model.parameters}
        return cls({**parameters}) | cls.parse(model.equations, f"the equations of {model.name}")

    def __or__(self, later: "Part") -> "Part":
        """The later part's meanings replace these, but add to a function that is @shared."""
        meanings = self.meanings | later.meanings
        for name, new in later.meanings.items():
            old = self.meanings.get(name)
            if isinstance(old, ast.FunctionDef):
                arguments = [argument.arg for argument in old.args.args]
                if not isinstance(new, ast.FunctionDef) or len(new.args.args) != len(arguments):
                    start = f"def {name}({', '.join(arguments)}):"
                    raise EquationError(later.lines[name], f"the model has `{start}`. Match it.")
                if old.decorator_list:
                    meanings[name] = _joined(old, new)
        return Part(meanings, self.lines | later.lines)

    def renamed(self, **names: str) -> "Part":
        source = ast.unparse(_renamed(ast.Module(list(self.lines.values()), []), names))
        return Part.parse(source, "a built-in part")

    def text(self) -> str:
        """All but the parameters, without comments or annotations, so that those change nothing."""
        lines = []
        for name, meaning in self.meanings.items():
            if isinstance(meaning, ast.FunctionDef):
                arguments = ", ".join(argument.arg for argument in meaning.args.args)
                body = ast.unparse(ast.Module(body_of(meaning), [])) or "pass"
                lines.append("\n    ".join([f"def {name}({arguments}):", *body.splitlines()]))
            elif not isinstance(meaning, Parameter):
                lines.append(ast.unparse(self.lines[name]))
        return "\n".join(lines)


def _renamed[T: ast.AST](tree: T, names: dict[str, str]) -> T:
    tree = copy.deepcopy(tree)
    for node in ast.walk(tree):
        if isinstance(node, ast.Name):
            node.id = names.get(node.id, node.id)
    return tree


def _joined(old: ast.FunctionDef, new: ast.FunctionDef) -> ast.FunctionDef:
    """Steps follow one another, and values add up."""
    names = {a.arg: b.arg for a, b in zip(new.args.args, old.args.args, strict=True)}
    used = {node.id for node in ast.walk(new) if isinstance(node, ast.Name)} - set(names)
    if taken := used & set(names.values()):
        raise EquationError(new, f"call the argument of {new.name} `{taken.pop()}`.")
    first, second = body_of(old), body_of(_renamed(new, names))
    joined: Any = copy.copy(old)
    joined.body = first + second
    if first and isinstance(first[-1], ast.Return):
        if not second or not isinstance(second[-1], ast.Return) or not second[-1].value:
            raise EquationError(new, f"end {new.name} with one return, such as `x if test else y`.")
        terms: Any = first[-1].value, second[-1].value
        total = placed(ast.BinOp(terms[0], ast.Add(), terms[1]), new)
        total = terms[1] if ast.unparse(terms[0]) == "0" else total
        joined.body = [*first[:-1], *second[:-1], placed(ast.Return(total), new)]
    return joined  # type: ignore[no-any-return]


@cache
def built_in(folder: Path, name: str) -> Part:
    return read(folder / f"{name}.py")


def read(file: Path) -> Part:
    try:
        return Part.parse(file.read_text(encoding="utf-8-sig"), str(file))
    except (OSError, UnicodeError) as error:
        raise InputError(f"{file} cannot be read ({error}). Check its name and place.") from None
