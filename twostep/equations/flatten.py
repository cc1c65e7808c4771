"""From a model's equations to one straight program, with every function written out.

This is also where anything outside the language is refused. What is left is assignments, `if`,
`for`, and calls of choose(outcome, n, chance), happen(outcome, value) and record(name, value).
"""

import ast
import difflib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import reduce
from itertools import count, pairwise
from typing import Any

from twostep.equations import algebra
from twostep.equations.algebra import FUNCTIONS, OPERATORS, combine, number, value_of
from twostep.equations.language import DECLARATIONS, Column, Constant, Memory
from twostep.equations.model import Parameter
from twostep.equations.parts import BUILT_IN, EquationError, Part, body_of, placed

type Scope = dict[str, ast.expr]


def _unknown(node: ast.AST) -> EquationError:
    text = ast.unparse(node).splitlines()[0]
    remedy = "Write ** for a power." if "^" in text else "See docs/own-models.md."
    return EquationError(node, f"`{text}` is not in the language. {remedy}")


class Flattener:
    """Memories named in `steady` are taken to keep their starting values.

    Calls of the steps in `passed_over` are left out.
    """

    def __init__(
        self, part: Part, steady: Collection[str] = (), passed_over: Collection[str] = ()
    ) -> None:
        self.meanings, self.steady, self._passed_over = part.meanings, steady, passed_over
        self.used: set[str] = set()
        self.changed: set[str] = set()  # memories that are set to another value than they have
        self.definitions: dict[str, list[ast.stmt]] = {}  # each after those that it needs
        self.lines: list[ast.stmt] = []
        self._values: dict[str, ast.expr] = {}
        self._locals: set[str] = set()
        self._entered: list[str] = []
        self._may_learn = True
        self.call(ast.Call(ast.Name("trial"), [], []), {}, wants_value=False)

    @contextmanager
    def _block(self) -> Iterator[list[ast.stmt]]:
        outer, self.lines = self.lines, []
        yield self.lines
        self.lines = outer

    @contextmanager
    def _inside(self, name: str, node: ast.AST, may_learn: bool) -> Iterator[None]:
        if name in self._entered:
            raise EquationError(node, f"{name} is defined by itself. Give the new one a new name.")
        self._entered.append(name)
        outer, self._may_learn = self._may_learn, may_learn
        yield
        self._may_learn = outer
        self._entered.pop()

    def _meaning(self, node: ast.Name, remedy: str = "Declare it as a parameter or memory.") -> Any:
        if node.id not in self.meanings:
            close = difflib.get_close_matches(node.id, self.meanings, n=1)
            remedy = (
                f"Did you mean {close[0]}? If not, {remedy[0].lower()}{remedy[1:]}"
                if close
                else remedy
            )
            if node.id in DECLARATIONS:
                raise EquationError(node, f"give it a line of its own: `x = {node.id}(...)`.")
            raise EquationError(node, f"the model has no {node.id}. {remedy}")
        self.used.add(node.id)
        return self.meanings[node.id]

    def _local(self, name: str) -> ast.Name:
        options = (f"{name}_{n}" if n > 1 else name for n in count(1))
        unique = next(x for x in options if x not in self._locals and x not in self.meanings)
        self._locals.add(unique)
        return ast.Name(unique)

    def _assign(self, target: ast.expr, value: ast.expr, source: ast.AST) -> ast.expr:
        self.lines.append(placed(ast.Assign([target], value, lineno=0), source))
        return target

    def start_of(self, name: str) -> ast.expr:
        memory: Any = self.meanings[name]
        return self.value(memory.start, {})

    def _name(self, node: ast.Name) -> ast.expr:
        meaning = self._meaning(node)
        if isinstance(meaning, Parameter) and meaning.fixed is not None:
            return number(meaning.fixed)
        if isinstance(meaning, ast.expr):
            if node.id not in self._values:
                with self._inside(node.id, node, may_learn=False), self._block() as lines:
                    value = self.value(meaning, {})
                    if value_of(value) is None:
                        value = self._assign(ast.Name(node.id), value, meaning)
                        self.definitions[node.id] = lines
                self._values[node.id] = value
            known = value_of(self._values[node.id])
            return ast.Name(node.id) if known is None else number(known)
        if not isinstance(meaning, Parameter | Column | Constant):
            raise EquationError(node, f"{node.id} is a function. Call it, as in {node.id}(...).")
        return ast.Name(node.id)

    def _place(self, node: ast.expr, scope: Scope) -> tuple[str, list[ast.expr], tuple[int, ...]]:
        """The memory that an expression names, its indices and its shape; or no name."""
        table, index = (node.value, node.slice) if isinstance(node, ast.Subscript) else (node, None)
        memory = isinstance(table, ast.Name) and table.id not in scope and self._meaning(table)
        if isinstance(memory, Memory):
            indices = index.elts if isinstance(index, ast.Tuple) else [index] if index else []
            return ast.unparse(table), [self.value(each, scope) for each in indices], memory.shape
        if index:
            raise EquationError(node, "only a memory takes [ ], and only once, as in Q[s, c].")
        return "", [], ()

    def _cell(self, node: ast.AST, name: str, indices: list[ast.expr], rank: int) -> ast.expr:
        if len(indices) != rank:
            raise EquationError(node, f"{name} takes {rank} in [ ], and has {len(indices)} here.")
        cell = ast.Subscript(ast.Name(name), ast.Tuple(indices)) if indices else ast.Name(name)
        return placed(cell, node)

    def _range(self, node: ast.expr, scope: Scope) -> list[int]:
        match node:
            case ast.Tuple(items) | ast.List(items) | ast.Call(ast.Name("range"), items) if items:
                values = [value_of(self.value(item, scope)) for item in items]
                if all(type(value) is int for value in values):
                    return list(range(*values[:3])) if isinstance(node, ast.Call) else values
        raise EquationError(node, "loop over fixed whole numbers, such as (1, 2) or range(1, 5).")

    def _terms(self, node: ast.expr, scope: Scope) -> list[ast.expr]:
        """What max, min or sum runs over: a generator, or the cells of a memory's row."""
        if isinstance(node, ast.GeneratorExp):
            scopes = [scope]
            for loop in node.generators:
                if loop.ifs or not isinstance(loop.target, ast.Name):
                    raise _unknown(node)
                name = loop.target.id
                scopes = [s | {name: number(x)} for s in scopes for x in self._range(loop.iter, s)]
            return [self.value(node.elt, each) for each in scopes]
        name, indices, shape = self._place(node, scope)
        if len(indices) + 1 != len(shape):
            raise EquationError(node, "give a memory's row, as in max(Q[s]), or several values.")
        rows = ([*indices, number(x + 1)] for x in range(shape[-1]))
        cells = [self._cell(node, name, row, len(shape)) for row in rows]
        return [self.start_of(name) for _ in cells] if name in self.steady else cells

    def _softmax(self, node: ast.Call, scope: Scope) -> ast.expr:
        """Each option's lead over the first gets a name, since all options' chances share it."""
        options = range(value_of(self.value(node.args[2], scope)))
        calls = (ast.Call(node.args[0], [number(x + 1)], []) for x in options)
        first, *others = (self.value(placed(each, node), scope) for each in calls)
        name = f"{ast.unparse(self._function(node.args[0], scope))}_lead"
        leads = [
            self._assign(self._local(name), algebra.difference(u, first), node) for u in others
        ]
        # What all options share has cancelled, but must still not look ahead.
        vars(self.lines[-1])["utilities"] = [first, *others]
        return algebra.call("softmax", self.value(node.args[1], scope), *leads)

    def _compare(self, node: ast.Compare, scope: Scope) -> ast.expr:
        tests = []
        for (left, right), sign in zip(
            pairwise([node.left, *node.comparators]), node.ops, strict=True
        ):
            x = self.value(left, scope)
            if isinstance(sign, ast.In):
                matches = [combine(x, ast.Eq, number(y)) for y in set(self._range(right, scope))]
                tests.append(reduce(lambda a, b: combine(a, ast.Add, b), matches))
            elif type(sign) in OPERATORS:
                tests.append(combine(x, type(sign), self.value(right, scope)))
            else:
                raise _unknown(node)
        return reduce(lambda a, b: algebra.conditional(a, b, number(0)), tests)

    def value(self, node: ast.expr, scope: Scope) -> ast.expr:
        try:
            return placed(self._value(node, scope), node)
        except (ArithmeticError, ValueError, TypeError):
            raise EquationError(
                node, f"`{ast.unparse(node)}` has no value. Check its numbers."
            ) from None

    def _value(self, node: ast.expr, scope: Scope) -> ast.expr:
        match node:
            case ast.Constant(int() | float() as value):
                return number(value)
            case ast.Name(name) if name in scope:
                bound = scope[name]
                return self._name(bound) if self._is_function(bound) else bound  # type: ignore[arg-type]
            case ast.Name() | ast.Subscript():
                name, indices, shape = self._place(node, scope)
                if not name:
                    return self._name(node)  # type: ignore[arg-type]
                cell = self._cell(node, name, indices, len(shape))
                return self.start_of(name) if name in self.steady else cell
            case ast.BinOp(left, sign, right) if type(sign) in OPERATORS:
                return combine(self.value(left, scope), type(sign), self.value(right, scope))
            case ast.UnaryOp(ast.Not(), x):
                return combine(self.value(x, scope), ast.Eq, number(0))
            case ast.UnaryOp(ast.USub(), x):
                return combine(number(-1), ast.Mult, self.value(x, scope))
            case ast.BoolOp(sign, items):
                values, both = [self.value(x, scope) for x in items], isinstance(sign, ast.And)
                return reduce(
                    lambda a, b: algebra.conditional(a, *(b, a) if both else (a, b)), values
                )
            case ast.Compare():
                return self._compare(node, scope)
            case ast.IfExp(test, yes, no):
                test = self.value(test, scope)
                if (known := value_of(test)) is not None:
                    return self.value(yes if known else no, scope)
                return algebra.conditional(test, self.value(yes, scope), self.value(no, scope))
            case ast.Call(ast.Name("sum" | "max" | "min" as name), [_, *more] as terms, []):
                terms = (
                    [self.value(x, scope) for x in terms] if more else self._terms(terms[0], scope)
                )
                if name == "sum":
                    return reduce(lambda a, b: combine(a, ast.Add, b), terms)
                return reduce(lambda a, b: algebra.call(name, a, b), terms)
            case ast.Call(ast.Name(name) | ast.Attribute(ast.Name("math"), name), [x], []) if (
                name in FUNCTIONS
            ):
                return algebra.call(name, self.value(x, scope))
            case ast.Call(ast.Name("softmax"), [_, _, _], []):
                return self._softmax(node, scope)
            case ast.Call(ast.Name("random"), [], []) if self._entered[-1] == "happen":
                return algebra.call("random")
            case ast.Call(ast.Name(), _, []):
                return self.call(node, scope, wants_value=True)
        raise _unknown(node)

    def _is_function(self, node: ast.expr) -> bool:
        return isinstance(node, ast.Name) and isinstance(
            self.meanings.get(node.id), ast.FunctionDef
        )

    def _function(self, node: ast.expr, scope: Scope) -> ast.expr:
        return scope.get(node.id, node) if isinstance(node, ast.Name) else node

    def call(self, node: ast.Call, scope: Scope, wants_value: bool) -> ast.expr:
        name = self._function(node.func, scope)
        remedy = f"Define it with `def`, or use {BUILT_IN}."
        function = self._meaning(name, remedy) if isinstance(name, ast.Name) else None
        if not isinstance(function, ast.FunctionDef):
            raise EquationError(node, f"{ast.unparse(node.func)} is no function. Remove the ( ).")
        names, body = [argument.arg for argument in function.args.args], body_of(function)
        if len(names) != len(node.args):
            raise EquationError(node, f"call it as {function.name}({', '.join(names)}).")
        result = body.pop() if body and isinstance(body[-1], ast.Return) else None
        if wants_value != isinstance(getattr(result, "value", None), ast.expr):
            must = (
                "end by returning a value" if wants_value else "change memories and return nothing"
            )
            raise EquationError(function, f"{function.name} must {must}.")
        inner: Scope = {}
        for own, given in zip(names, node.args, strict=True):
            named = self._function(given, scope)
            inner[own] = named if self._is_function(named) else self.value(given, scope)
            # A step may change the memory that its argument was read from.
            read = [self.meanings.get(each) for each in algebra.names_in(inner[own])]
            if not wants_value and any(isinstance(each, Memory) for each in read):
                inner[own] = self._assign(self._local(own), inner[own], node)
        with self._inside(function.name, node, may_learn=self._may_learn and not wants_value):
            first = len(self.lines)
            self._steps(body, inner, set(inner))
            if self.lines[first:] and not wants_value:
                vars(self.lines[first]).setdefault("step", function.name)
            return self.value(result.value, inner) if wants_value else number(0)  # type: ignore[union-attr]

    def _set(
        self, line: ast.stmt, target: Any, value: ast.expr, scope: Scope, fixed: set[str]
    ) -> None:
        if not isinstance(target, ast.Name | ast.Subscript):
            raise _unknown(line)
        own = getattr(target, "id", None)
        if own and own not in fixed and own not in self.meanings:
            self._assign(scope.setdefault(own, scope.get(own) or self._local(own)), value, line)
            return
        name, indices, shape = self._place(target, scope)
        if not name:
            raise EquationError(line, f"{own} cannot change here. Use a memory, or a new name.")
        if not self._may_learn:
            raise EquationError(line, f"a function that returns a value must not change {name}.")
        if not algebra.same(value, self.start_of(name)):
            self.changed.add(name)
        if name not in self.steady:
            self._assign(self._cell(target, name, indices, len(shape)), value, line)

    def _event(self, line: ast.stmt, kind: str, arguments: list[ast.expr], scope: Scope) -> None:
        match kind, arguments:
            case "record", [ast.Constant(str()) | ast.JoinedStr() as text, value]:
                pieces = getattr(text, "values", [text])
                known = [x if value_of(x) else self.value(x.value, scope) for x in pieces]
                if None in map(value_of, known):
                    raise EquationError(line, "a column's name cannot vary. Write each one out.")
                given = [
                    ast.Constant("".join(str(value_of(x)) for x in known)),
                    self.value(value, scope),
                ]
            case ("happen", [ast.Name(), _]) | ("choose", [ast.Name(), _, _]):
                with self._inside(kind, line, may_learn=False):
                    given = [self.value(argument, scope) for argument in arguments]
            case _:
                raise _unknown(line)
        self.lines.append(placed(ast.Expr(algebra.call(kind, *given)), line))

    def _steps(self, lines: list[ast.stmt], scope: Scope, fixed: set[str]) -> None:
        """`fixed` names the arguments and loop counters, which cannot be assigned to."""
        for line in lines:
            match line:
                case ast.Assign([target], value):
                    self._set(line, target, self.value(value, scope), scope, fixed)
                case ast.AugAssign(target, sign, value):
                    total = self.value(placed(ast.BinOp(target, sign, value), line), scope)
                    self._set(line, target, total, scope, fixed)
                case ast.If(test, yes, no):
                    test = self.value(test, scope)
                    if (known := value_of(test)) is not None:
                        self._steps(yes if known else no, scope, fixed)
                        continue
                    branches = []
                    for branch in (yes, no):
                        with self._block() as block:
                            self._steps(branch, scope, fixed)
                        branches.append(block)
                    self.lines.append(placed(ast.If(test, *branches), line))
                case ast.For(ast.Name(name), items, body, []):
                    values = ast.Tuple([number(x) for x in self._range(items, scope)])
                    counter = self._local(name)
                    with self._block() as block:
                        self._steps(body, scope | {name: counter}, fixed | {name})
                    self.lines.append(placed(ast.For(counter, values, block, [], lineno=0), line))
                case ast.Expr(ast.Call(ast.Name(name))) if name in self._passed_over:
                    pass
                case ast.Expr(
                    ast.Call(ast.Name("choose" | "happen" | "record" as kind), given, [])
                ):
                    self._event(line, kind, given, scope)
                case ast.Expr(ast.Call(ast.Name(), _, []) as step):
                    self.call(step, scope, wants_value=False)
                case ast.Return():
                    raise EquationError(line, "return once, at the end: `x if test else y` helps.")
                case ast.Pass():
                    pass
                case _:
                    raise _unknown(line)
