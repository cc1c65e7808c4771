"""A model's equations as LaTeX, for the methods of a report."""

import ast
import copy
from collections.abc import Iterator
from typing import Any

from twostep.equations.flatten import Flattener
from twostep.equations.language import Memory
from twostep.equations.model import Model, Parameter
from twostep.equations.parts import Part, body_of

_GREEK = [
    "alpha",
    "beta",
    "gamma",
    "delta",
    "epsilon",
    "zeta",
    "eta",
    "theta",
    "kappa",
    "lambda",
    "mu",
    "nu",
    "xi",
    "pi",
    "rho",
    "sigma",
    "tau",
    "phi",
    "chi",
    "psi",
    "omega",
    "Omega",
]
_SIGNS = {
    " * ": r" \cdot ",
    " <= ": r" \le ",
    " >= ": r" \ge ",
    " == ": " = ",
    " != ": r" \ne ",
    " % ": r" \bmod ",
    " in ": r" \in ",
    "not ": r"\neg ",
    " and ": r" \land ",
    " or ": r" \lor ",
}


def symbol(name: str) -> str:
    """`beta_mb` as β with the subscript mb."""
    first, _, rest = name.rstrip("_").partition("_")
    if first in _GREEK or len(first) == 1:
        letter = "\\" * (first in _GREEK) + first
        return rf"{{{letter}}}_{{\mathrm{{{rest.replace('_', ',')}}}}}" if rest else f"{{{letter}}}"
    return rf"\text{{{name.replace('_', ' ')}}}".replace(" ", "\0")


def _counted(node: ast.expr) -> ast.expr:
    """A comparison within a sum is 1 where it holds, which 1[...] says."""
    return ast.Subscript(ast.Name("1"), node) if isinstance(node, ast.Compare) else node


class _Printer(ast.NodeTransformer):
    def text(self, node: ast.AST) -> str:
        return ast.unparse(self.visit(copy.deepcopy(node)))

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return ast.Name(symbol(node.id))

    def visit_IfExp(self, node: ast.IfExp) -> ast.AST:
        yes, test, no = map(self.text, (node.body, node.test, node.orelse))
        rows = rf"{yes} & \text{{if~}} {test} \\ {no} & \text{{otherwise}}"
        return ast.Name(rf"\begin{{cases}} {rows} \end{{cases}}")

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        if isinstance(node.op, ast.Div):
            return ast.Name(rf"\frac{{{self.text(node.left)}}}{{{self.text(node.right)}}}")
        if isinstance(node.op, ast.Pow):
            base = (
                self.text(node.left)
                if isinstance(node.left, ast.Name)
                else f"({self.text(node.left)})"
            )
            return ast.Name(f"{{{base}}}^{{{self.text(node.right)}}}")
        node.left, node.right = map(_counted, (node.left, node.right))
        return self.generic_visit(node)

    def visit_Call(self, node: Any) -> ast.AST:
        match node:
            case ast.Call(ast.Name("sum" | "max" | "min" as name), [ast.GeneratorExp(term, loops)]):
                return ast.Name(
                    rf"\{name}_{{{', '.join(map(self.loop, loops))}}} ({self.text(term)})"
                )
            case ast.Call(ast.Name("sqrt"), [x]):
                return ast.Name(rf"\sqrt{{{self.text(x)}}}")
            case ast.Call(ast.Name("abs"), [x]):
                return ast.Name(f"|{self.text(x)}|")
            case ast.Call(
                ast.Name("range"), [ast.Constant(int() as low), ast.Constant(int() as high)]
            ):
                return ast.Name(rf"({low}, \ldots, {high - 1})")
        return self.generic_visit(node)

    def loop(self, node: Any) -> str:
        return rf"{self.text(node.target)} \in {self.text(node.iter)}"

    def steps(
        self, lines: list[ast.stmt], head: str, idle: set[str], depth: int
    ) -> Iterator[tuple[int, str]]:
        for line in lines:
            match line:
                case ast.Assign([target], value):
                    yield depth, rf"{self.text(target)} \leftarrow {self.text(_counted(value))}"
                case ast.AugAssign(target, sign, value):
                    right = ast.Name("§") if isinstance(sign, ast.Add) else value
                    total = self.text(ast.BinOp(target, sign, right)).replace(
                        "{§}", self.text(_counted(value))
                    )
                    yield depth, rf"{self.text(target)} \leftarrow {total}"
                case ast.Return(ast.expr() as value):
                    yield depth, f"{head} = {self.text(value)}"
                case ast.For() | ast.If():
                    test = (
                        ("for", self.loop(line))
                        if isinstance(line, ast.For)
                        else ("if", self.text(line.test))
                    )
                    yield depth, r"\text{{{}~}} {}:".format(*test)
                    yield from self.steps(line.body, head, idle, depth + 1)
                    yield from [(depth, r"\text{otherwise}:")] if line.orelse else []
                    yield from self.steps(line.orelse, head, idle, depth + 1)
                case ast.Expr(ast.Call(ast.Name("choose"), [outcome, _, chance])):
                    yield depth, rf"\Pr({self.text(outcome)}) = {self.text(chance)}"
                case ast.Expr(ast.Call(ast.Name(name)) as step) if name not in idle:
                    yield depth, self.text(step)


def equations(model: Model) -> dict[str, list[tuple[int, str]]]:
    """For each name that the choices rest on: its lines, each with its depth of indentation."""
    part, printer, found = Part.of(model), _Printer(), {}
    functions = {n: body_of(x) for n, x in part.meanings.items() if isinstance(x, ast.FunctionDef)}
    idle = {"record", "happen"}
    idle |= {n for n, body in functions.items() if not any(printer.steps(body, "", idle, 0))}
    used = Flattener(part, passed_over=idle).used
    for name, meaning in part.meanings.items():
        if name not in used or name in idle:
            continue
        if isinstance(meaning, ast.FunctionDef):
            head = f"{symbol(name)}({', '.join(symbol(each.arg) for each in meaning.args.args)})"
            is_value = isinstance(functions[name][0], ast.Return)
            lines = list(printer.steps(functions[name], head, idle, 1 - is_value))
            found[name] = lines if is_value else [(0, f"{head}:"), *lines]
        elif isinstance(meaning, Memory):
            found[name] = [
                (0, rf"{symbol(name)} \text{{~starts~at~}} {printer.text(meaning.start)}")
            ]
        elif isinstance(meaning, ast.expr):
            found[name] = [(0, f"{symbol(name)} = {printer.text(meaning)}")]
        elif isinstance(meaning, Parameter) and meaning.fixed is not None:
            found[name] = [(0, f"{symbol(name)} = {meaning.fixed:g}")]
    for lines in found.values():
        for n, (depth, text) in enumerate(lines):
            for sign, latex in _SIGNS.items():
                text = text.replace(sign, latex)
            lines[n] = depth, text.replace("\0", "~")
    return found
