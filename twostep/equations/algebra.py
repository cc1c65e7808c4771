"""Expressions, and the algebra that makes them cheaper without changing their value."""

import ast
import math
import operator
from collections.abc import Iterator
from typing import Any

OPERATORS: dict[type, Any] = {
    **{ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul},
    **{ast.Div: operator.truediv, ast.FloorDiv: operator.floordiv, ast.Mod: operator.mod},
    **{ast.Pow: math.pow, ast.Lt: operator.lt, ast.LtE: operator.le, ast.Gt: operator.gt},
    **{ast.GtE: operator.ge, ast.Eq: operator.eq, ast.NotEq: operator.ne},
}
FUNCTIONS: dict[str, Any] = {
    **{"exp": math.exp, "log": math.log, "sqrt": math.sqrt},
    **{"abs": abs, "max": max, "min": min},
}


def number(value: float) -> ast.expr:
    return ast.Constant(value + 0)  # True becomes 1


def value_of(node: ast.AST) -> Any:
    """The number that an expression is, or None if it is not known yet."""
    return node.value if isinstance(node, ast.Constant) else None


def same(first: ast.AST, second: ast.AST) -> bool:
    return ast.dump(first) == ast.dump(second)


def names_in(node: ast.AST) -> Iterator[str]:
    return (each.id for each in ast.walk(node) if isinstance(each, ast.Name))


def call(name: str, *arguments: ast.expr) -> ast.expr:
    values = [value_of(argument) for argument in arguments]
    if name in FUNCTIONS and None not in values:
        return number(FUNCTIONS[name](*values))
    return ast.Call(ast.Name(name), list(arguments), [])


def conditional(test: ast.expr, yes: ast.expr, no: ast.expr) -> ast.expr:
    if value_of(test) is not None or same(yes, no):
        return yes if value_of(test) else no
    return ast.IfExp(test, yes, no)


def combine(left: ast.expr, sign: Any, right: ast.expr) -> ast.expr:
    """Two expressions, joined by an operator's or a comparison's class."""
    x, y = value_of(left), value_of(right)
    if x is not None and y is not None:
        return number(OPERATORS[sign](x, y))
    if issubclass(sign, ast.cmpop):
        return ast.Compare(left, [sign()], [right])
    if (sign is ast.Mult and 0 in (x, y)) or (sign is ast.Sub and same(left, right)):
        return number(0)
    if (sign, y) in ((ast.Add, 0), (ast.Sub, 0), (ast.Mult, 1), (ast.Pow, 1)):
        return left
    if (sign, x) in ((ast.Add, 0), (ast.Mult, 1)):
        return right
    match left, sign(), right:  # a weighted mean of a number and itself
        case ast.BinOp(a, ast.Mult(), one), ast.Add(), ast.BinOp(b, ast.Mult(), other):
            rests = (same(ast.BinOp(number(1), ast.Sub(), p), q) for p, q in ((a, b), (b, a)))
            if same(one, other) and any(rests):
                return one
    return ast.BinOp(left, sign(), right)


def difference(first: ast.expr, second: ast.expr) -> ast.expr:
    """One utility less another, term by term, so that each weight is applied once."""
    match first, second:
        case (  # two weights that change places
            ast.BinOp(ast.BinOp(u, ast.Mult(), x), ast.Add(), ast.BinOp(v, ast.Mult(), y)),
            _,
        ) if same(second, combine(combine(v, ast.Mult, x), ast.Add, combine(u, ast.Mult, y))):
            return combine(difference(v, u), ast.Mult, difference(y, x))
        case ast.BinOp(a, ast.Add() | ast.Sub() as op, b), ast.BinOp(c, _, d) if same(
            op, second.op
        ):
            return combine(difference(a, c), type(op), difference(b, d))
        case ast.BinOp(a, ast.Mult(), b), ast.BinOp(c, ast.Mult(), d) if same(a, c):
            return combine(a, ast.Mult, difference(b, d))
        case ast.BinOp(a, ast.Mult(), b), ast.BinOp(c, ast.Mult(), d) if same(b, d):
            return combine(difference(a, c), ast.Mult, b)
    return combine(first, ast.Sub, second)
