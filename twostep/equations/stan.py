"""A model as a whole Stan program, which a reviewer can read and run."""

import ast
import copy
import re
import textwrap
from collections import Counter
from pathlib import Path
from typing import Any

from twostep.equations.algebra import call, names_in, same
from twostep.equations.language import Column, Constant
from twostep.equations.model import Model, Parameter
from twostep.equations.parts import Part, identifier
from twostep.equations.program import Kind, Program, event, target_of

# Stan's own words, and those of the text around the equations. A model's name gets a _ after it.
_TAKEN = """array break complex continue data else false fatal_error for functions generated if in
int jacobian lower matrix model multiplier offset ordered parameters print profile quantities real
reject repeat return row_vector simplex static struct target then transformed true tuple typedef
unit_vector until upper var vector void while auto export extern
theta t log_lik restart scored"""
_FUNCTIONS = """\
// One subject's log-likelihood. theta holds their parameters, on the scales on which those are
// Normal. Choices and states count from 1. A trial that is not scored is still learnt from.
// fma(x, y, z) is x * y + z.
real {name}_of_trials(vector theta, {arguments}) {{
{body}
}}

// The same in the form that map_rect takes. codes holds the count of trials and then the columns
// of whole numbers, end to end. numbers holds the constants and then the other columns.
vector {name}(vector unused, vector theta, data array[] real numbers,
    data array[] int codes) {{
  int T = codes[1];
  return [{name}_of_trials(theta,
{unpacked}
  )]';
}}"""


def _indented(lines: list[str]) -> list[str]:
    return [f"  {line}" if line else "" for line in lines]


def _named(name: str) -> str:
    return name + "_" * (name in _TAKEN.split() or name.startswith("steady_"))


def _uses(nodes: list[Any]) -> Counter[str]:
    return Counter(name for node in nodes for name in names_in(node))


class _Printer(ast.NodeTransformer):
    def __init__(self, program: Program) -> None:
        self.program, self.invariants, self.declared = program, dict[str, str](), set[str]()
        self.steady: set[str] = set()  # what is the same on every trial, once the trials begin
        self.outer: list[str] = []  # what must be declared before all else
        self.uses = _uses([*program.setup, *program.starts.values(), *program.trial])

    def text(self, node: ast.expr) -> str:
        return ast.unparse(self.visit(copy.deepcopy(node)))

    def _is_int(self, node: ast.expr) -> bool:
        """To Stan, which takes a test of a parameter for a whole number too."""
        match node:
            case ast.IfExp(_, x, y) | ast.BinOp(x, ast.Add() | ast.Sub() | ast.Mult(), y):
                return self._is_int(x) and self._is_int(y)
            case ast.Call(ast.Name("abs"), [x]):
                return self._is_int(x)
        return isinstance(node, ast.Compare) or self.program.kind_of(node) == Kind.WHOLE

    def _test(self, node: ast.expr) -> str:
        return self.text(node) + ("" if self._is_int(node) else " != 0")

    def declaration(self, name: str) -> str:
        self.declared.add(name)
        shape = list(getattr(self.program.meanings.get(name), "shape", ()))
        kind = "int" if self.program.variables[name].kind == Kind.WHOLE else "real"
        return f"{f'array{shape} ' if shape else ''}{kind} {_named(name)}"

    def visit_Name(self, node: ast.Name) -> ast.AST:
        is_column = isinstance(self.program.meanings.get(node.id), Column)
        return ast.Name(_named(node.id) + "[t]" * is_column)

    def visit_Subscript(self, node: Any) -> ast.AST:
        return ast.Name(f"{self.text(node.value)}[{', '.join(map(self.text, node.slice.elts))}]")

    def visit_IfExp(self, node: ast.IfExp) -> ast.AST:
        return ast.Name(
            f"({self._test(node.test)} ? {self.text(node.body)} : {self.text(node.orelse)})"
        )

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        varies = self.program.kind_of(node) == Kind.VARYING
        if varies and set(names_in(node)) <= self.steady:
            # Each operation on a parameter costs the gradient, so it is kept out of the loop.
            steady, self.steady = self.steady, set()
            text, self.steady = self.text(node), steady
            return ast.Name(self.invariants.setdefault(text, f"steady_{len(self.invariants) + 1}"))
        match node.left, node.op, node.right:
            case ast.Constant(-1), ast.Mult(), right:
                return ast.UnaryOp(ast.USub(), self.visit(right))
            case left, ast.Pow(), right:
                return ast.Name(f"pow({self.text(left)}, {self.text(right)})")
            case left, ast.FloorDiv(), right:
                return ast.Name(f"(({self.text(left)}) %/% ({self.text(right)}))")
            case ast.Constant(int() as whole), ast.Div(), _:
                node.left = ast.Constant(float(whole))
            case left, ast.Div(), right if self._is_int(left) and self._is_int(right):
                node.left = ast.BinOp(ast.Constant(1.0), ast.Mult(), left)
            case left, ast.Mult(), ast.BinOp(x, ast.Mult(), y) if (
                varies and {*names_in(left), *names_in(x)} <= self.steady
            ):
                node = ast.BinOp(ast.BinOp(left, ast.Mult(), x), ast.Mult(), y)
        return self.generic_visit(node)

    def visit_Call(self, node: Any) -> ast.AST:
        name, arguments = node.func.id, [self.text(each) for each in node.args]
        if name == "softmax":
            return ast.Name(f"softmax([0, {', '.join(arguments[1:])}]')[{arguments[0]}]")
        is_real = name in ("max", "min") and self.program.kind_of(node) != Kind.WHOLE
        return ast.Name(f"{'f' * is_real}{name}({', '.join(arguments)})")

    def _score(self, chance: Any) -> str:
        if not isinstance(chance, ast.Call) or ast.unparse(chance.func) != "softmax":
            return self.text(call("log", chance))
        chosen, *leads = map(self.text, chance.args)
        if len(leads) == 1:
            return f"log_inv_logit({chosen} == 2 ? {leads[0]} : -{leads[0]})"
        return f"categorical_logit_lpmf({chosen} | [0, {', '.join(leads)}]')"

    def _sum(self, node: ast.expr, is_long: bool = False) -> str:
        """A long sum gets a line for each term."""
        match node:
            case ast.BinOp(ast.BinOp(x, ast.Mult(), y), ast.Add(), z) if not is_long and (
                self.program.kind_of(node) > Kind.WHOLE and set(names_in(z)) <= self.steady
            ):
                return self.text(call("fma", x, y, z))  # one step of the gradient, and not two
            case ast.BinOp(left, ast.Add(), ast.BinOp(x, ast.Add(), y)):
                return self._sum(ast.BinOp(ast.BinOp(left, ast.Add(), x), ast.Add(), y), is_long)
            case ast.BinOp(left, ast.Add(), right) if is_long or len(self.text(node)) > 70:
                term = self.text(ast.BinOp(ast.Constant(0), ast.Add(), right))[2:]
                return f"{self._sum(left, is_long=True)}\n    {term}"
        return self.text(node)

    def lines(self, lines: list[ast.stmt], is_outermost: bool = False) -> list[str]:
        """A name is declared where it is first set, unless it is needed outside these lines."""
        out, uses = [], self.uses if is_outermost else _uses(lines)
        for line in lines:
            if (step := vars(line).get("step")) and step != "trial":
                out += ["", f"// {step.replace('_', ' ')}"]
            match line, *event(line):
                case ast.Assign([ast.Name(name)], value), _, _ if (
                    name not in self.declared and uses[name] == self.uses[name]
                ):
                    if name.endswith("_lead"):
                        out += [f"// {name[:-5]}(2) - {name[:-5]}(1), which decides the choice"]
                    out += f"{self.declaration(name)} = {self._sum(value)};".splitlines()
                case ast.Assign([target], ast.BinOp(old, ast.Add(), step)), _, _ if same(
                    target, old
                ):
                    out += [f"{self.text(target)} += {self.text(step)};"]
                case ast.Assign([target], value), _, _:
                    self.outer += [] if (own := target_of(line)) in self.declared else [own]
                    self.declared.add(own)
                    out += f"{self.text(target)} = {self._sum(value)};".splitlines()
                case ast.For(counter, ast.Tuple(items), body), _, _:
                    values: Any = [int(self.text(item)) for item in items]
                    is_run = values == list(range(values[0], values[-1] + 1))
                    values = f"{values[0]} : {values[-1]}" if is_run else f"{{{str(values)[1:-1]}}}"
                    out += [f"for ({self.text(counter)} in {values}) {{"]
                    out += [*_indented(self.lines(body)), "}"]
                case ast.If(test, yes, no), _, _:
                    out += [f"if ({self._test(test)}) {{", *_indented(self.lines(yes))]
                    out += ["} else {", *_indented(self.lines(no)), "}"] if no else ["}"]
                case _, "choose", [_, _, chance]:
                    out += [f"if (scored[t]) log_lik += {self._score(chance)};", ""]
        return out


def inputs(program: Program) -> tuple[list[str], list[str], list[str]]:
    """The constants, and the columns of whole and of real numbers, in the order that Stan takes."""
    columns = program.declared(Column)
    whole = [name for name, column in columns.items() if column.levels]
    return list(program.declared(Constant)), whole, [name for name in columns if name not in whole]


def _arguments(program: Program) -> dict[str, str]:
    """Each declaration, and where its value lies. Data cost no gradient if they come this way."""
    constants, whole, real = (list(map(_named, names)) for names in inputs(program))
    found = {f"data real {name}": f"numbers[{n}]" for n, name in enumerate(constants, start=1)}
    for kind, array, first, names in (
        ("int", "codes", 2, ["restart", "scored", *whole]),
        ("real", "numbers", len(constants) + 1, real),
    ):
        for n, name in enumerate(names):
            found[f"data array[] {kind} {name}"] = f"segment({array}, {first} + {n} * T, T)"
    return found


def likelihood(model: Model, name: str = "subject_log_lik") -> str:
    """One subject's log-likelihood, as a Stan function of the form that map_rect takes."""
    program, body, restart = Program.of(Part.of(model), ["choose"]), [], []
    printer, arguments = _Printer(program), _arguments(program)
    for number, parameter in enumerate(model.free, start=1):
        value = parameter.on_own_scale(f"theta[{number}]")
        meaning = " ".join(["", "//", *parameter.meaning.split()]) if parameter.meaning else ""
        body += [f"real {_named(identifier(parameter.name))} = {value};{meaning}"]
    memories = [f"{printer.declaration(own)};" for own in program.starts]
    setup = printer.lines(program.setup, is_outermost=True)
    for own, start in program.starts.items():
        value, shape = printer.text(start), getattr(program.meanings[own], "shape", ())
        value = f"rep_array({value}, {', '.join(map(str, shape))})" if shape else value
        restart += [f"{_named(own)} = {value};"]
    printer.steady = {*program.declared(Parameter), *program.declared(Constant)}
    printer.steady |= set(map(target_of, program.setup))
    trial = ["if (restart[t]) { // a session begins", *_indented(restart), "}", ""]
    trial += printer.lines(program.trial)
    body += [*(f"{printer.declaration(own)};" for own in printer.outer), *setup]
    body += ["", "// terms that are the same on every trial"] * bool(printer.invariants)
    body += [f"real {own} = {text};" for text, own in printer.invariants.items()]
    body += ["", "// what is carried from trial to trial", *memories, "real log_lik = 0;", ""]
    body += ["for (t in 1 : size(restart)) {", *_indented(trial), "}", "return log_lik;"]
    text = _FUNCTIONS.format(
        name=name,
        arguments=", ".join(each.replace(" ", "~") for each in arguments),
        body=re.sub(r"\n\n+", "\n\n", "\n".join(_indented(body))),
        unpacked=",\n".join(f"    {value}" for value in arguments.values()),
    )
    return "\n".join(map(_wrapped, _indented(text.splitlines())))


def _wrapped(line: str) -> str:
    """No line is broken within brackets, or at a ~, which stands for a space."""
    if "//" in line:
        return line
    margin = line[: -len(line.lstrip())] + "    "
    line = re.sub(r"\[[^][]*]|(?<=[-+*/]) ", lambda kept: kept[0].replace(" ", "~"), line)
    options: Any = {"break_long_words": False, "break_on_hyphens": False}
    return textwrap.fill(line, 100, subsequent_indent=margin, **options).replace("~", " ")


def program_text(model: Model, hierarchy: Path) -> str:
    """The model's likelihood, followed by the hierarchy, which is the same for all models."""
    heading = (
        f"{model.name}: {model.description}. twostep wrote this program from the model's "
        "equations. docs/models.md says how to get its data and run it."
    )
    heading = textwrap.fill(heading, 100, initial_indent="// ", subsequent_indent="// ")
    functions = f"functions {{\n{likelihood(model)}\n}}"
    return "\n".join([heading, functions, hierarchy.read_text(encoding="utf-8")])
