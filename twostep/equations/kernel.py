"""A model as code for Numba: one function in lanes for fitting, and one in double precision."""

import ast
import copy
import math
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

from numba import types

from twostep.equations.cache import compiled, load
from twostep.equations.lanes import WIDTH
from twostep.equations.language import Column, Constant, Memory
from twostep.equations.model import Model
from twostep.equations.parts import Part, identifier
from twostep.equations.program import Kind, Program, event, target_of, walk

# A row of `rows` is a trial: 1 where the memories start afresh, and then the model's columns.
_IN_LANES = """\
def log_lik(_rows, _count, _skip, _constants, _point, _out, _by_choice):
    _theta = _l.as_lanes(_carray(_point, ({parameters}, {width})))
    _result = _l.as_lanes(_carray(_out, (1 + _by_choice * _count * {stages}, {width})))
    _zero = _l.where(1, 0, _theta[0])
    _total, _odds = _zero, _zero + 1
{setup}
    for _t in range(_count):
        _row = _t * {columns}
        # Odds are multiplied up, since a logarithm for each choice would cost more than the rest.
        if _t % {run} == 0:
            _total, _odds = _total - _l.log(_odds), _zero + 1
        if _t == _skip:
            _total, _odds = _zero, _zero + 1
{trial}
    _result[0] = _total - _l.log(_odds)
"""
_EXACT = """\
def play(_rows, _constants, _points, _random, _slots, _out):
    _zero, _agent = 0.0, _random.shape[1] > 0
    for _draw in range(len(_points)):
        _theta = _points[_draw]
{setup}
        for _t in range(_out.shape[2]):
            _row = _t * {columns}
{trial}
"""
_HEADER = "from numba import carray as _carray\nfrom twostep.equations import lanes as _l\n\n"
_DOUBLES, _SINGLES = types.CPointer(types.float64), types.CPointer(types.float32)
_SIGNATURE = types.void(
    _DOUBLES, types.int64, types.int64, _DOUBLES, _SINGLES, _SINGLES, types.int64
)
_SAMPLES = {Kind.WHOLE: "0", Kind.REAL: "0.0", Kind.VARYING: "_zero"}


def _indented(lines: list[str], depth: int = 1) -> list[str]:
    return ["    " * depth + line for line in lines or ["pass"]]


class _Printer(ast.NodeTransformer):
    def __init__(self, program: Program, kernel: "Kernel", in_lanes: bool) -> None:
        self.program, self.kernel, self.in_lanes = program, kernel, in_lanes
        self.uniforms = self.masks = 0

    def text(self, node: ast.expr) -> str:
        return ast.unparse(self.visit(copy.deepcopy(node)))

    def _uniform(self) -> str:
        self.uniforms += 1
        return f"_random[_draw, _t, {self.uniforms - 1}]"

    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        return ast.Name(f"({node.value!r})")

    def visit_Subscript(self, node: Any) -> ast.AST:
        shape = self.program.declared(Memory)[node.value.id].shape
        strides = [math.prod(shape[n + 1 :]) for n in range(len(shape))]
        steps = [f"({self.text(x)}) * {n}" for x, n in zip(node.slice.elts, strides, strict=True)]
        return ast.Name(f"{node.value.id}[{' + '.join(steps)} - {sum(strides)}]")

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        return ast.Name(f"_l.like(0, {ast.unparse(self.generic_visit(node))})")

    def visit_IfExp(self, node: ast.IfExp) -> ast.AST:
        test, yes, no = map(self.text, (node.test, node.body, node.orelse))
        return ast.Name(f"_l.where(({test}) != 0, {yes}, {no})")

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        if not isinstance(node.op, ast.Pow):
            return self.generic_visit(node)
        base, power = self.text(node.left), getattr(node.right, "value", 0.5)
        if isinstance(node.right, ast.Constant) and power % 1 == 0 and abs(power) <= 8:
            factor = f" {'*' if power > 0 else '/'} ({base})"
            return ast.Name(f"(1.0{factor * int(abs(power))})")
        exponent, sign = self.text(node.right), "1"
        if self.program.kind_of(node.right) == Kind.WHOLE:  # so the base may be negative
            base, sign = f"abs({base})", f"_l.where(({base}) < 0, 1 - 2 * (({exponent}) % 2), 1)"
        logarithm = f"_l.where(({base}) == 0, -1e30, _l.log({base}))"
        return ast.Name(f"({sign} * _l.exp(({exponent}) * {logarithm}))")

    def visit_Call(self, node: Any) -> ast.AST:
        name = {"max": "maximum", "min": "minimum"}.get(node.func.id, node.func.id)
        if name == "random":
            return ast.Name(self._uniform())
        if name == "softmax":
            return ast.Name("(_l.exp({}) / ({}))".format(*self._softmax(node)))
        return ast.Name(
            f"{'' if name == 'abs' else '_l.'}{name}({', '.join(map(self.text, node.args))})"
        )

    def _softmax(self, node: ast.Call) -> tuple[str, str]:
        """The chance is exp(first) / second, in a form that cannot overflow."""
        chosen, *leads = map(self.text, node.args)
        if len(leads) == 1:
            return (
                f"_l.minimum({leads[0]} * (2 * {chosen} - 3), 0)",
                f"1 + _l.exp_of_negative(-abs({leads[0]}))",
            )
        own = top = "0.0"
        for option, lead in enumerate(leads, start=2):
            own, top = (
                f"_l.where({chosen} == {option}, {lead}, {own})",
                f"_l.maximum({lead}, {top})",
            )
        return f"{own} - {top}", " + ".join(
            f"_l.exp_of_negative({lead} - {top})" for lead in ("0.0", *leads)
        )

    def _record(self, name: str, value: str) -> list[str]:
        slot = f"_slots[{self.kernel.records.index(name)}]"
        return [f"if {slot} >= 0:", f"    _out[{slot}, _draw, _t] = {value}"]

    def _choose(self, outcome: str, options: int, chance: Any) -> list[str]:
        is_softmax = isinstance(chance, ast.Call) and ast.unparse(chance.func) == "softmax"
        lead, odds = self._softmax(chance) if is_softmax else (f"_l.log({self.text(chance)})", "1")
        stage = self.program.choices.index(outcome)
        if self.in_lanes:
            return [
                f"_lead, _own = _l.like(_zero, {lead}), _l.like(_zero, {odds})",
                "_total, _odds = _total + _lead, _odds * _own",
                "if _by_choice:",
                f"    _result[1 + _t * {self.kernel.stages} + {stage}] = _lead - _l.log(_own)",
            ]
        return [
            "if _agent:",
            f"    {outcome} = 1",
            f"    _left = {self._uniform()} - ({self.text(chance)})",
            f"    while _left > 0 and {outcome} < {options}:",
            f"        {outcome} += 1",
            f"        _left -= {self.text(chance)}",
            *self._record(f"log_lik_stage{stage + 1}", f"{lead} - _l.log({odds})"),
            *self._record(f"options_stage{stage + 1}", str(options)),
        ]

    def _assign(self, name: str, target: str, value: str, mask: str = "") -> str:
        value = f"_l.where({mask}, {value}, {target})" if mask else value
        return f"{target} = _l.like({_SAMPLES[self.program.variables[name].kind]}, {value})"

    def lines(self, lines: list[ast.stmt], mask: str = "") -> list[str]:
        """Lanes cannot part ways, so under a test of a parameter a `mask` picks those to change."""
        out = []
        for line in lines:
            match line, *event(line):
                case ast.Assign([target], value), _, _:
                    out += [
                        self._assign(target_of(line), self.text(target), self.text(value), mask)
                    ]
                case ast.For(counter, values, body), _, _:
                    out += [f"for {self.text(counter)} in {self.text(values)}:"]
                    out += _indented(self.lines(body, mask))
                case ast.If(test, yes, no), _, _ if self.program.kind_of(test) == Kind.VARYING:
                    self.masks += 1
                    own, outer = f"_mask{self.masks}", mask or "1"
                    out += [f"{own} = _l.where(({self.text(test)}) != 0, {outer}, 0)"]
                    out += self.lines(yes, own) + self.lines(no, f"{outer} - {own}")
                case ast.If(test, yes, no), _, _:
                    out += [f"if {self.text(test)}:", *_indented(self.lines(yes, mask))]
                    out += ["else:", *_indented(self.lines(no, mask))]
                case _, "choose", [outcome, options, chance]:
                    out += self._choose(outcome.id, options.value, chance)
                case _, "happen", [ast.Name(name), value]:
                    out += ["if _agent:", "    " + self._assign(name, name, self.text(value))]
                case _, "record", [name, value]:
                    out += self._record(name.value, self.text(value))
        return out

    def source(self) -> str:
        program, kernel, setup = self.program, self.kernel, []
        for number, parameter in enumerate(kernel.model.free):
            value = parameter.on_own_scale(f"_theta[{number}]", "_l.")
            setup += [f"{identifier(parameter.name)} = {value}"]
        setup += [f"{name} = _constants[{n}]" for n, name in enumerate(kernel.constants)]
        restart = []
        for name in dict.fromkeys(
            [*program.starts, *map(target_of, walk(program.setup + program.trial))]
        ):
            if not name:
                continue
            sample = _SAMPLES[program.variables[name].kind]
            shape = getattr(program.meanings.get(name), "shape", ())
            setup += [
                f"{name} = _l.stack({math.prod(shape)}, {sample})"
                if shape
                else f"{name} = {sample}"
            ]
            if name in program.starts:
                target = f"{name}[_i]" if shape else name
                restart += [f"for _i in range({math.prod(shape)}):"]
                restart += _indented([self._assign(name, target, self.text(program.starts[name]))])
        trial = ["if _rows[_row]:", *_indented(restart)]
        for name, column in program.declared(Column).items():
            cell = f"_rows[_row + {1 + list(kernel.columns).index(name)}]"
            trial += [f"{name} = {f'int({cell})' if column.levels else cell}"]
        trial += self.lines(program.trial)
        if not self.in_lanes:
            trial += [line for name in kernel.outcomes for line in self._record(name, name)]
        depth = 1 if self.in_lanes else 2
        bits = sum(math.log2(options.value) for _, options, _ in program.events("choose"))
        return _HEADER + (_IN_LANES if self.in_lanes else _EXACT).format(
            setup="\n".join(_indented(setup + self.lines(program.setup), depth)),
            trial="\n".join(_indented(trial, depth + 1)),
            parameters=len(kernel.model.free),
            stages=len(program.choices),
            columns=1 + len(kernel.columns),
            run=2 ** int(math.log2(100 / bits)),
            width=WIDTH,
        )


@dataclass(frozen=True)
class Kernel:
    """What a model reads and records, and its compiled functions, each made on first use."""

    model: Model

    @cached_property
    def whole(self) -> Program:
        return Program.of(Part.of(self.model), ["choose", "happen", "record"])

    @cached_property
    def likelihood(self) -> Program:
        return Program.of(Part.of(self.model), ["choose"])

    @cached_property
    def columns(self) -> dict[str, Column]:
        return self.whole.declared(Column)

    @cached_property
    def constants(self) -> list[str]:
        return list(self.whole.declared(Constant))

    @cached_property
    def outcomes(self) -> list[str]:
        return [name for name, column in self.columns.items() if column.is_outcome]

    @cached_property
    def stages(self) -> int:
        return len(self.whole.choices)

    @cached_property
    def values(self) -> list[str]:
        """The columns of trialwise.csv."""
        named = [name.value for name, _ in self.whole.events("record")]
        return list(dict.fromkeys([*self.by_stage("log_lik"), *named]))

    def by_stage(self, name: str) -> list[str]:
        return [f"{name}_stage{n + 1}" for n in range(self.stages)]

    @cached_property
    def records(self) -> list[str]:
        """All that a replay or an agent can give."""
        return [*self.values, *self.outcomes, *self.by_stage("options")]

    @cached_property
    def in_lanes(self) -> Any:
        return compiled(load(_Printer(self.likelihood, self, True).source()).log_lik, _SIGNATURE)

    @cached_property
    def exact(self) -> tuple[Any, int]:
        """The function, and how many uniform numbers an agent needs on each trial."""
        printer = _Printer(self.whole, self, False)
        return compiled(load(printer.source()).play), printer.uniforms


kernel_of = cache(Kernel)
