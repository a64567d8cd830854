"""Read a formula that a user typed. The text is walked, never run."""

import ast
import functools
import itertools
import re
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal, NamedTuple

import sympy
from sympy import Expr

from theory.exact import held_functions, switches
from theory.exact.balls import enclose, exclusive
from theory.exact.normal_form import plainest, sign
from theory.exact.symbols import SHARED
from theory.exact.sympy_signs import forget_floats
from theory.exact.syntax import depth, refuse_thousands, shorten, source_of, syntax_tree

MOST_NODES = 600
MOST_DEPTH = 40
LARGEST_DECIMAL_EXPONENT = 1000
LARGEST_POWER = 10**6

Need = Literal["positive", "nonnegative", "nonzero"]
SIGNS = {
    "positive": frozenset({1}),
    "nonnegative": frozenset({0, 1}),
    "nonzero": frozenset({-1, 1}),
    "zero": frozenset({0}),
}

_CONSTANTS = {
    "pi": sympy.pi,
    "π": sympy.pi,
    "E": sympy.E,
    "e": sympy.E,
    "EulerGamma": sympy.EulerGamma,
    "oo": sympy.oo,
    "inf": sympy.oo,
}
_COMPARISONS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="}
_TOTAL = ("sin", "cos", "sinh", "cosh", "tanh", "asinh", "erf", "erfc")


def _arcsine(z: Expr) -> Expr:
    return 2 * held_functions.arctangent(z / (1 + held_functions.power(1 - z**2, sympy.S.Half)))


def _logarithm(z: Expr, base: Expr = sympy.E) -> Expr:
    return sympy.log(z) / sympy.log(base)


# name: (constructor, the numbers of arguments it takes, what its first argument must be)
_FUNCTIONS: dict[str, tuple[Callable[..., Expr], range, Need | None]] = {
    **{name: (getattr(sympy, name), range(1, 2), None) for name in _TOTAL},
    **{name: (getattr(switches, name), range(1, 2), None) for name in ("Abs", "floor", "ceiling")},
    "exp": (held_functions.exponential, range(1, 2), None),
    "log": (_logarithm, range(1, 3), "positive"),
    "log2": (lambda z: _logarithm(z, sympy.Integer(2)), range(1, 2), "positive"),
    "log10": (lambda z: _logarithm(z, sympy.Integer(10)), range(1, 2), "positive"),
    "sqrt": (lambda z: held_functions.power(z, sympy.S.Half), range(1, 2), "nonnegative"),
    "asin": (_arcsine, range(1, 2), None),
    "acos": (lambda z: sympy.pi / 2 - _arcsine(z), range(1, 2), None),
    "atan": (held_functions.arctangent, range(1, 2), None),
    "tan": (held_functions.tangent, range(1, 2), None),
    "gamma": (held_functions.gamma, range(1, 2), "positive"),
    "harmonic": (held_functions.harmonic, range(1, 2), "nonnegative"),
    "LambertW": (held_functions.lambert, range(1, 3), None),
    "Min": (switches.Min, range(2, 9), None),
    "Max": (switches.Max, range(2, 9), None),
    "GammaTail": (held_functions.GammaTail, range(2, 3), "positive"),
    "StudentTail": (held_functions.StudentTail, range(2, 3), "positive"),
}
_ALIASES = {
    "ln": "log",
    "abs": "Abs",
    "min": "Min",
    "max": "Max",
    "ceil": "ceiling",
    "arctan": "atan",
    "arcsin": "asin",
    "arccos": "acos",
}


@dataclass(frozen=True)
class Requirement:
    """Where the test `guard` holds, the formula as typed is defined only if `expr` is as `need` says.

    The base of a power may also be zero, where its `exponent` is positive.
    """

    expr: Expr
    need: Need
    guard: Expr = sympy.S.One
    exponent: Expr | None = None


@dataclass(frozen=True)
class Formula:
    """An expression with the domain that sympy forgets as it builds (x/x, sqrt(x)**2)."""

    expr: Expr
    requirements: tuple[Requirement, ...]


class Link(NamedTuple):
    """One comparison of a chain, with its sign as in Python."""

    left: Expr
    rel_op: str
    right: Expr


def _all_hold(links: list[Link]) -> Expr:
    tests = (switches.COMPARISONS[op](left, right) for left, op, right in links)
    return functools.reduce(switches.both, tests, sympy.S.One)


class _Reader:
    def __init__(self, text: str, symbols: Mapping[str, Expr], invent: Callable[[str], Expr] | None) -> None:
        forget_floats()
        self.tree, self.source = syntax_tree(text)
        self.text, self.symbols, self.invent = text, symbols, invent
        self.requirements: list[Requirement] = []
        self.guard = sympy.S.One
        terms = sum(isinstance(node, ast.expr) for node in ast.walk(self.tree))
        if terms > MOST_NODES or depth(self.tree) > MOST_DEPTH:
            raise self.error(f"it is too large (the limits are {MOST_NODES} terms, {MOST_DEPTH} levels deep)")

    def error(self, cause: str) -> ValueError:
        return ValueError(f"cannot read {shorten(self.text)}: {cause}")

    def quote(self, node: ast.expr) -> str:
        return shorten(source_of(node, self.source), 40)

    def require(self, expr: Expr, need: Need, exponent: Expr | None = None) -> None:
        if self.guard == 0:
            return
        if not expr.is_number:
            self.requirements.append(Requirement(expr, need, self.guard, exponent))
        elif (found := sign(expr)) not in SIGNS[need]:
            verb = "could not be shown to be" if found is None else "is not"
            raise self.error(f"it is undefined, since {shorten(str(expr), 40)} {verb} {need}")

    def expression(self, node: ast.expr) -> Expr:
        expr = self.build(node)
        if expr in (sympy.oo, -sympy.oo):
            return expr
        if switches.has_no_value(expr):
            raise self.error(f"{self.quote(node)} is not a real number")
        expr = plainest(expr)
        # Arb cannot build on a constant like exp(exp(exp(20))).
        for constant in expr.as_independent(*expr.free_symbols, as_Add=False)[:1]:
            lower, upper = found = enclose(constant, digits=1)
            limit = 10**LARGEST_DECIMAL_EXPONENT
            if found.size > limit or (0 < found.size * limit < 1 and not (constant.is_Add or lower < 0 < upper)):
                raise self.error(f"{self.quote(node)} is not a number within 10^±{LARGEST_DECIMAL_EXPONENT}")
        return expr

    def operand(self, node: ast.expr) -> Expr:
        expr = self.expression(node)
        if expr in (sympy.oo, -sympy.oo):
            raise self.error("infinity cannot be part of a formula")
        return expr

    def build(self, node: ast.expr) -> Expr:
        match node:
            case ast.Constant(value=int() | float()) if not isinstance(node.value, bool):
                return self.number(source_of(node, self.source))
            case ast.Name():  # not its id, in which Python has merged names that look alike, such as ℓ and l
                return self.name(source_of(node, self.source))
            case ast.UnaryOp(op=ast.USub()):
                return -self.expression(node.operand)
            case ast.UnaryOp(op=ast.UAdd()):
                return self.expression(node.operand)
            case ast.BinOp(op=ast.Add() | ast.Sub() | ast.Mult() | ast.Div() | ast.Pow()):
                return self.arithmetic(node.op, self.operand(node.left), self.operand(node.right))
            case ast.IfExp():
                return self.piecewise([(node.body, node.test), (node.orelse, ast.Constant(True))])
            case ast.Call(func=ast.Name(id="Piecewise"), args=[_, *_], keywords=[]):
                pairs = [a.elts for a in node.args if isinstance(a, ast.Tuple) and len(a.elts) == 2]
                if len(pairs) != len(node.args):
                    raise self.error("Piecewise takes pairs (formula, condition)")
                return self.piecewise([(value, condition) for value, condition in pairs])
            case ast.Call(func=ast.Name(id=name), keywords=[]):
                return self.call(_ALIASES.get(name, name), node.args)
        raise self.error(f"{self.quote(node)} is not a number, a name, + - * / ^ or a function of them")

    def number(self, literal: str) -> Expr:
        if re.fullmatch("00+", literal):
            raise self.error("write a number without commas, as in 10000")
        exponent = literal.lower().partition("e")[2]
        if exponent and abs(float(exponent)) > LARGEST_DECIMAL_EXPONENT:
            raise self.error(f"{shorten(literal)} is not a number within 10^±{LARGEST_DECIMAL_EXPONENT}")
        return sympy.Rational(Fraction(literal))

    def name(self, name: str) -> Expr:
        if name == "δ" and self.symbols.get("delta") is SHARED["delta"]:
            name = "delta"
        if name in self.symbols or name in _CONSTANTS:
            return self.symbols.get(name, _CONSTANTS.get(name))
        if name.lower() in ("nan", "none", "infinity"):
            raise self.error(f"{name} is not a number")
        if (plain := unicodedata.normalize("NFKC", name)) in _CONSTANTS:
            raise self.error(f"{name} looks like the constant {plain}: write that, or choose another name")
        if any(unicodedata.decomposition(letter).startswith("<super>") for letter in name):
            raise self.error(f"write the power in {name} with ^")
        if self.invent is None:
            raise self.error(f"{name} is unknown; it may use {', '.join(self.symbols) or 'only numbers'}")
        return self.invent(name)

    def arithmetic(self, operator: ast.operator, left: Expr, right: Expr) -> Expr:
        match operator:
            case ast.Add():
                return left + right
            case ast.Sub():
                return left - right
            case ast.Mult():
                return left * right
            case ast.Div():
                self.require(right, "nonzero")
                return left / right
        if not right.is_number:
            self.require(left, "positive", right)
        elif not right.is_Integer:
            if not right.is_Rational and not switches.floor(right).is_Integer:
                raise self.error("a power could not be told from a whole number: write it more plainly")
            self.require(left, "nonnegative" if sign(right) == 1 else "positive")
        elif right <= 0:
            self.require(left, "nonzero")
        result = held_functions.exponential(right) if left == sympy.E else held_functions.power(left, right)
        if any(abs(term.exp) > LARGEST_POWER for term in result.atoms(sympy.Pow) if term.exp.is_Rational):
            raise self.error(f"a power is larger than {LARGEST_POWER}")
        return result

    def call(self, name: str, nodes: list[ast.expr]) -> Expr:
        if name not in _FUNCTIONS:
            advice = "; write a product with *" if len(name) == 1 else f" {', '.join(sorted(_FUNCTIONS))}, Piecewise"
            raise self.error(f"{name} is not one of the functions{advice}")
        function, counts, need = _FUNCTIONS[name]
        if len(nodes) not in counts:
            raise self.error(f"{name} does not take {len(nodes)} arguments")
        if len(nodes) - 1 in counts:
            for left, right in itertools.pairwise(nodes):
                gap = self.source.encode()[left.end_col_offset : right.col_offset].decode()
                refuse_thousands(source_of(left, self.source)[-4:] + gap + source_of(right, self.source)[:4])
        arguments = [self.operand(node) for node in nodes]
        if name == "LambertW" and arguments[1:] not in ([], [0], [-1]):
            raise self.error("the real branches of LambertW are 0 and -1")
        if need:
            self.require(arguments[0], need)
        if name in ("asin", "acos"):
            self.require(1 - arguments[0] ** 2, "nonnegative")
        if name == "log" and arguments[1:]:
            self.require(arguments[1], "positive")
            self.require(arguments[1] - 1, "nonzero")
        if name == "GammaTail":
            self.require(arguments[1], "nonnegative")
        if name == "tan":
            self.require(sympy.cos(arguments[0]), "nonzero")
        return function(*arguments)

    def under(self, test: Expr, read: Callable[[ast.expr], Expr], node: ast.expr) -> Expr:
        """Read a part that matters only where a test holds."""
        outer, self.guard = self.guard, switches.both(self.guard, test)
        found, self.guard = read(node), outer
        return found

    def piecewise(self, branches: list[tuple[ast.expr, ast.expr]]) -> Expr:
        remaining, pairs = sympy.S.One, []
        for value, condition in branches:
            test = self.under(remaining, self.condition, condition)
            pairs.append((self.under(switches.both(remaining, test), self.operand, value), test))
            remaining = switches.both(remaining, switches.opposite(test))
        return switches.cases(*pairs)

    def comparisons(self, node: ast.expr, is_test: bool = False) -> list[Link]:
        """The links of a chain like 0 <= x < 1. In a test, a side matters only where the links before it hold."""
        if not isinstance(node, ast.Compare) or any(type(op) not in _COMPARISONS for op in node.ops):
            raise self.error(f"{self.quote(node)} is not a comparison with <, <=, > or >=")
        if sum(isinstance(op, ast.NotEq) for op in node.ops) > 1:
            raise self.error("a chain with != twice can be read in two ways")
        left = self.expression(node.left)
        links: list[Link] = []
        for op, side in zip(node.ops, node.comparators, strict=True):
            right = self.under(_all_hold(links if is_test else []), self.expression, side)
            links.append(Link(left, _COMPARISONS[type(op)], right))
            left = right
        return links

    def condition(self, node: ast.expr) -> Expr:
        """As in Python, the part after `and` or `or` need have no value where the part before settles it."""
        match node:
            case ast.Constant(value=True):
                return sympy.S.One
            case ast.BoolOp(op=operator, values=[first, *others]):
                pass
            case ast.BinOp(op=ast.BitAnd() | ast.BitOr()):
                operator = ast.And() if isinstance(node.op, ast.BitAnd) else ast.Or()
                first, others = node.left, [node.right]
            case _:
                return _all_hold(self.comparisons(node, is_test=True))
        test = self.condition(first)
        for other in others:
            if isinstance(operator, ast.And):
                test = switches.both(test, self.under(test, self.condition, other))
            else:
                test = switches.either(test, self.under(switches.opposite(test), self.condition, other))
        return test


def _read(reader: _Reader, read: Callable[[ast.expr], Any]) -> Any:
    try:
        return read(reader.tree)
    except (TypeError, ArithmeticError, RecursionError) as error:  # how sympy refuses to compare non-reals
        raise reader.error(str(error).strip().partition("\n")[0]) from None


@exclusive
def parse(text: str, symbols: Mapping[str, Expr] = SHARED, invent: Callable[[str], Expr] | None = None) -> Formula:
    """Read an expression in `symbols`. `invent` makes the symbol for any other name; without it, none is allowed."""
    reader = _Reader(text, symbols, invent)
    return Formula(_read(reader, reader.expression), tuple(reader.requirements))


@exclusive
def parse_comparisons(
    text: str, symbols: Mapping[str, Expr], invent: Callable[[str], Expr] | None = None
) -> tuple[list[Link], tuple[Requirement, ...]]:
    """Read a chain like "0 <= x < 1" into its links, and the whole chain's requirements."""
    reader = _Reader(text, symbols, invent)
    return _read(reader, reader.comparisons), tuple(reader.requirements)
