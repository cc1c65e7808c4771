"""Playing a model on a few made-up trials, to find the mistakes that only numbers show."""

import ast
import math
import random
from collections import defaultdict
from itertools import repeat
from typing import Any

from twostep.equations.algebra import FUNCTIONS, OPERATORS
from twostep.equations.language import Column, Constant
from twostep.equations.model import Parameter
from twostep.equations.parts import EquationError
from twostep.equations.program import Program, event, target_of

type State = dict[str, Any]  # a memory maps its places to numbers

_SESSIONS, _TRIALS = 4, 15


def _value(node: Any, state: State) -> Any:
    function: Any
    match node:
        case ast.Constant(value):
            return value
        case ast.Name(name):
            return state[name]
        case ast.Tuple(items):
            return tuple(_value(item, state) for item in items)
        case ast.Subscript(table, place):
            return state[table.id][_value(place, state)]  # type: ignore[attr-defined]
        case ast.IfExp(test, yes, no):
            return _value(yes if _value(test, state) else no, state)
        case ast.Call(ast.Name("softmax"), [chosen, *leads]):
            utilities = [0, *(_value(lead, state) for lead in leads)]
            odds = [math.exp(utility - max(utilities)) for utility in utilities]
            return odds[_value(chosen, state) - 1] / sum(odds)
        case ast.BinOp(left, sign, right) | ast.Compare(left, [sign], [right]):
            function, arguments = OPERATORS[type(sign)], [left, right]
        case _:
            function, arguments = FUNCTIONS[node.func.id], node.args
    values = [_value(argument, state) for argument in arguments]
    try:
        return function(*values)
    except (ArithmeticError, ValueError):
        numbers = " and ".join(f"{value:g}" for value in values)
        raise EquationError(
            node,
            f"`{ast.unparse(node)}` has no value for {numbers}, which a trial may bring. Change "
            "the starting value, or guard it, as in `x / n if n > 0 else 0`.",
        ) from None


def _run(lines: list[ast.stmt], state: State, rng: random.Random) -> None:
    for line in lines:
        match line, *event(line):
            case ast.Assign([ast.Subscript(_, place)], value), _, _:
                state[target_of(line)][_value(place, state)] = _value(value, state)
            case ast.Assign(_, value), _, _:
                state[target_of(line)] = _value(value, state)
            case ast.If(test, yes, no), _, _:
                _run(yes if _value(test, state) else no, state, rng)
            case ast.For(ast.Name(name), items, body), _, _:
                for item in _value(items, state):
                    state[name] = item
                    _run(body, state, rng)
            case _, "choose", [ast.Name(name), ast.Constant(int() as count), chance]:
                chances = [_value(chance, state | {name: x + 1}) for x in range(count)]
                if min(chances) < 0 or not math.isclose(sum(chances), 1):
                    raise EquationError(
                        line,
                        f"the chances of {name} must lie from 0 to 1 and add up to 1. Build them "
                        f"with softmax, and do not let them look at {name}.",
                    )
                state[name] = rng.randint(1, count)
            case _, "record", [_, value]:
                _value(value, state)


def rehearse(program: Program) -> None:
    rng, columns = random.Random(0), program.declared(Column)
    if hidden := [name for name, column in columns.items() if column.for_agents]:
        raise EquationError(ast.Pass(), f"a subject cannot know {hidden[0]}. Use `reward`.")
    for _ in range(_SESSIONS):
        state: State = dict.fromkeys(program.declared(Constant), 0.7)
        for name, parameter in program.declared(Parameter).items():
            typical = rng.gauss(parameter.mean, parameter.sd_scale / 2)
            state[name] = math.exp(typical) if parameter.positive else typical
            state[name] = rng.uniform(*parameter.bounds) if parameter.bounds else state[name]
        _run(program.setup, state, rng)
        for name, start in program.starts.items():
            first, is_table = _value(start, state), getattr(program.meanings[name], "shape", ())
            state[name] = defaultdict(repeat(first).__next__) if is_table else first
        for _ in range(_TRIALS):
            state |= {name: rng.randint(*x.levels or (0, 1)) for name, x in columns.items()}
            _run(program.trial, state, rng)
