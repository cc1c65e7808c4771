"""A model as a whole Stan program, which a reviewer can read and run."""

import ast
import copy
import textwrap
from pathlib import Path
from typing import Any

from twostep.equations.algebra import call, names_in, same
from twostep.equations.language import Column, Constant
from twostep.equations.model import Model, Parameter
from twostep.equations.parts import Part, identifier
from twostep.equations.program import Kind, Program, event, target_of, walk

# Stan's own words, and those of the text around the equations. A model's name gets a _ after it.
_TAKEN = """array break complex continue data else false fatal_error for functions generated if in
int jacobian lower matrix model multiplier offset ordered parameters print profile quantities real
reject repeat return row_vector simplex static struct target then transformed true tuple typedef
unit_vector until upper var vector void while auto export extern
theta unused numbers codes t trials log_lik restart"""
_HEAD = """\
// codes: the count of trials, how many are not scored at first, then each trial's whole numbers.
// numbers: the constants, then each trial's real numbers.
vector {name}(vector unused, vector theta, data array[] real numbers,
    data array[] int codes) {{"""


def _indented(lines: list[str]) -> list[str]:
    return [f"  {line}" if line else "" for line in lines]


def _named(name: str) -> str:
    return name + "_" * (name in _TAKEN.split())


class _Printer(ast.NodeTransformer):
    def __init__(self, program: Program) -> None:
        self.program, self.invariants = program, dict[str, str]()
        setup = map(target_of, program.setup)
        self.steady = {*program.declared(Parameter), *program.declared(Constant), *setup}

    def text(self, node: ast.expr) -> str:
        return ast.unparse(self.visit(copy.deepcopy(node)))

    def _test(self, node: ast.expr) -> str:
        is_whole = isinstance(node, ast.Compare) or self.program.kind_of(node) == Kind.WHOLE
        return self.text(node) + ("" if is_whole else " != 0")

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return ast.Name(_named(node.id))

    def visit_Subscript(self, node: Any) -> ast.AST:
        return ast.Name(f"{self.text(node.value)}[{', '.join(map(self.text, node.slice.elts))}]")

    def visit_IfExp(self, node: ast.IfExp) -> ast.AST:
        return ast.Name(
            f"({self._test(node.test)} ? {self.text(node.body)} : {self.text(node.orelse)})"
        )

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        varies = self.program.kind_of(node) == Kind.VARYING
        if varies and self.steady and set(names_in(node)) <= self.steady:
            # Each operation on a parameter costs the gradient, so it is kept out of the loop.
            steady, self.steady = self.steady, set()
            text, self.steady = self.text(node), steady
            return ast.Name(
                self.invariants.setdefault(text, f"invariant{len(self.invariants) + 1}")
            )
        match node.left, node.op, node.right:
            case ast.Constant(-1), ast.Mult(), right:
                return ast.UnaryOp(ast.USub(), self.visit(right))
            case left, ast.Pow(), right:
                return ast.Name(f"pow({self.text(left)}, {self.text(right)})")
            case left, ast.FloorDiv(), right:
                return ast.Name(f"(({self.text(left)}) %/% ({self.text(right)}))")
            case left, ast.Div(), right if self.program.kind_of(left) == Kind.WHOLE:
                node.left = ast.BinOp(ast.Constant(1.0), ast.Mult(), left)
        return self.generic_visit(node)

    def visit_Call(self, node: Any) -> ast.AST:
        name, arguments = node.func.id, [self.text(each) for each in node.args]
        if name == "softmax":
            return ast.Name(f"softmax([0, {', '.join(arguments[1:])}]')[{arguments[0]}]")
        is_real = name in ("max", "min") and self.program.kind_of(node) != Kind.WHOLE
        return ast.Name(f"{'f' * is_real}{name}({', '.join(arguments)})")

    def _score(self, outcome: ast.expr, chance: Any) -> str:
        if not isinstance(chance, ast.Call) or ast.unparse(chance.func) != "softmax":
            return self.text(call("log", chance))
        chosen, *leads = map(self.text, chance.args)
        if len(leads) == 1:
            return f"log_inv_logit({chosen} == 2 ? {leads[0]} : -{leads[0]})"
        return f"categorical_logit_lpmf({chosen} | [0, {', '.join(leads)}]')"

    def lines(self, lines: list[ast.stmt]) -> list[str]:
        out = []
        for line in lines:
            out += [f"// {step.replace('_', ' ')}"] if (step := vars(line).get("step")) else []
            match line, *event(line):
                case ast.Assign([target], ast.BinOp(old, ast.Add(), step)), _, _ if same(
                    target, old
                ):
                    out += [f"{self.text(target)} += {self.text(step)};"]
                case ast.Assign([target], value), _, _:
                    out += [f"{self.text(target)} = {self.text(value)};"]
                case ast.For(counter, ast.Tuple(items), body), _, _:
                    values: Any = [int(self.text(item)) for item in items]
                    is_run = values == list(range(values[0], values[-1] + 1))
                    values = f"{values[0]} : {values[-1]}" if is_run else f"{{{str(values)[1:-1]}}}"
                    out += [f"for ({self.text(counter)} in {values}) {{"]
                    out += [*_indented(self.lines(body)), "}"]
                case ast.If(test, yes, no), _, _:
                    out += [f"if ({self._test(test)}) {{", *_indented(self.lines(yes))]
                    out += ["} else {", *_indented(self.lines(no)), "}"] if no else ["}"]
                case _, "choose", [outcome, _, chance]:
                    stage = self.program.choices.index(outcome.id) + 1
                    out += [f"log_lik[{stage}, t] = {self._score(outcome, chance)};"]
        return out


def inputs(program: Program) -> tuple[list[str], list[str], list[str]]:
    """The constants, and the columns of whole and of real numbers, in the order that Stan takes."""
    columns = program.declared(Column)
    whole = [name for name, column in columns.items() if column.levels]
    return list(program.declared(Constant)), whole, [name for name in columns if name not in whole]


def _declarations(program: Program) -> tuple[list[str], list[str]]:
    """Those of all that is assigned to, and the lines that start the memories afresh."""
    declared, restart, printer = [], [], _Printer(program)
    printer.steady = set()
    for name in dict.fromkeys(
        [*program.starts, *filter(None, map(target_of, walk(program.setup + program.trial)))]
    ):
        kind = "int" if program.variables[name].kind == Kind.WHOLE else "real"
        shape = ", ".join(map(str, getattr(program.meanings.get(name), "shape", ())))
        declared.append(f"{f'array[{shape}] ' if shape else ''}{kind} {_named(name)};")
        if name in program.starts:
            start = printer.text(program.starts[name])
            restart.append(
                f"{_named(name)} = {f'rep_array({start}, {shape})' if shape else start};"
            )
    return declared, restart


def _unpacked(kind: str, array: str, before: int, names: list[str]) -> list[str]:
    return [
        f"{kind} {_named(name)} = {array}[{len(names)} * (t - 1) + {before + n}];"
        for n, name in enumerate(names, start=1)
    ]


def likelihood(model: Model, name: str = "subject_log_lik") -> str:
    """One subject's log-likelihood, as a Stan function of the form that map_rect takes."""
    program, body = Program.of(Part.of(model), ["choose"]), []
    printer, (constants, whole, real) = _Printer(program), inputs(program)
    (declared, restart), stages = _declarations(program), len(program.choices)
    for number, parameter in enumerate(model.free, start=1):
        value = parameter.on_own_scale(f"theta[{number}]")
        body += [f"real {_named(identifier(parameter.name))} = {value};"]
    body += [f"real {_named(each)} = numbers[{n}];" for n, each in enumerate(constants, start=1)]
    trial = _unpacked("int", "codes", 2, ["restart", *whole])
    trial += _unpacked("real", "numbers", len(constants), real)
    trial += ["if (restart) {", *_indented(restart), "}", *printer.lines(program.trial)]
    printer.steady = set()
    body += ["int trials = codes[1];", f"array[{stages}] vector[trials] log_lik;", *declared]
    body += printer.lines(program.setup)
    body += [f"real {own} = {text};" for text, own in printer.invariants.items()]
    body += ["for (t in 1 : trials) {", *_indented(trial), "}"]
    scored = (f"sum(log_lik[{n + 1}, codes[2] + 1 : ])" for n in range(stages))
    body += [f"return [{' + '.join(scored)}]';"]
    lines = _indented([*_HEAD.format(name=name).splitlines(), *_indented(body), "}"])
    return "\n".join(map(_wrapped, lines))


def _wrapped(line: str) -> str:
    margin = line[: -len(line.lstrip())] + "    "
    options: Any = {"break_long_words": False, "break_on_hyphens": False}
    return line if "//" in line else textwrap.fill(line, 100, subsequent_indent=margin, **options)


def program_text(model: Model, hierarchy: Path) -> str:
    """The model's likelihood, followed by the hierarchy, which is the same for all models."""
    heading = "// Generated from the model's equations. docs/fitting.md says how to run it."
    functions = f"functions {{\n{likelihood(model)}\n}}"
    return "\n".join([heading, functions, hierarchy.read_text(encoding="utf-8")])
