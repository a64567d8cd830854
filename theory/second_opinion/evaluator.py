"""Evaluate a formula that `theory.exact.formula` has accepted: in fractions while that is possible, and then in balls.

It works at Arb's present precision. It repeats the reader's spellings on purpose, so that a slip in one shows.
"""

import ast
import functools
import itertools
import operator
import re
from collections.abc import Callable, Collection, Mapping
from fractions import Fraction
from typing import Any, TypeAlias

from flint import arb, fmpq

Number: TypeAlias = fmpq | arb
Point: TypeAlias = Mapping[str, Number]

MOST_EXACT_BITS = 20_000


class NoValueError(ArithmeticError):
    """The formula is certainly undefined at this point."""


class UnclearError(ArithmeticError):
    """The balls are too wide to tell."""


def sign(number: Number) -> int:
    """-1, 0 or 1."""
    if number > 0 or number < 0 or number == 0:
        return int(number > 0) - int(number < 0)
    raise UnclearError


def _within(number: Number, *signs: int) -> Number:
    if sign(number) not in signs:
        raise NoValueError
    return number


def _power(base: Number, exponent: Number, is_fixed: bool) -> Number:
    if sign(base) == 0:
        return 0 * _within(fmpq(sign(exponent)), 1)
    if not (is_fixed and isinstance(exponent, fmpq) and exponent.q == 1):
        # The exponent may be a fixed whole number in disguise.
        if base < 0 and arb(exponent).contains_integer():
            raise UnclearError
        _within(base, 1)
    is_exact = isinstance(base, fmpq) and isinstance(exponent, fmpq) and exponent.q == 1
    if is_exact and base.height_bits() * abs(exponent) <= MOST_EXACT_BITS:
        return base ** int(exponent.p)
    return arb(base) ** arb(exponent)


def _log(z: Number, base: Number | None = None) -> Number:
    natural = arb(_within(z, 1)).log()
    return natural if base is None else natural / _within(_log(base), -1, 1)


def _whole(z: Number, way: str) -> Number:
    whole = getattr(z, way)()
    return fmpq(whole) if isinstance(z, fmpq) else whole


def _extreme(way: int, *numbers: Number) -> Number:
    def better(a: Number, b: Number) -> Number:
        gap = way * (a - b)
        return a if gap >= 0 else b if gap <= 0 else arb(a).union(arb(b))

    return functools.reduce(better, numbers)


def _arcsine(z: Number) -> Number:
    _within(1 - z * z, 0, 1)
    return arb(z).asin()


def _student_tail(df: Number, z: Number) -> Number:
    share = arb(z * z / (_within(df, 1) + z * z))
    if share < 0.5:
        return (1 - sign(z) * share.beta_lower(0.5, arb(df) / 2, regularized=True)) / 2
    beyond = arb(df / (df + z * z)).beta_lower(arb(df) / 2, 0.5, regularized=True) / 2
    return beyond if z > 0 else 1 - beyond


def _plain(name: str) -> Callable[[Number], Number]:
    return lambda z: getattr(arb(z), name)()


_FUNCTIONS: dict[str, Callable[..., Number]] = {
    **{name: _plain(name) for name in ("exp", "sin", "cos", "tan", "atan", "sinh", "cosh", "tanh", "asinh")},
    "erf": _plain("erf"),
    "erfc": _plain("erfc"),
    "log": _log,
    "ln": _log,
    "log2": lambda z: _log(z, fmpq(2)),
    "log10": lambda z: _log(z, fmpq(10)),
    "sqrt": lambda z: arb(_within(z, 0, 1)).sqrt(),
    "asin": _arcsine,
    "acos": lambda z: arb.pi() / 2 - _arcsine(z),
    "abs": abs,
    "min": functools.partial(_extreme, -1),
    "max": functools.partial(_extreme, 1),
    "floor": lambda z: _whole(z, "floor"),
    "ceil": lambda z: _whole(z, "ceil"),
    "ceiling": lambda z: _whole(z, "ceil"),
    "gamma": lambda z: arb(_within(z, 1)).gamma(),
    "harmonic": lambda z: arb(_within(z, 0, 1) + 1).digamma() + arb.const_euler(),
    "lambertw": lambda z, branch=0: arb(z).lambertw(0 if branch == 0 else -1),
    "gammatail": lambda shape, z: arb(_within(z, 0, 1)).gamma_upper(arb(_within(shape, 1)), regularized=1),
    "studenttail": _student_tail,
}
_CONSTANTS = {"pi": arb.pi, "e": arb.const_e, "E": arb.const_e, "EulerGamma": arb.const_euler}
_CONSTANTS |= {"π": arb.pi, "oo": arb.pos_inf, "inf": arb.pos_inf}
_ARITHMETIC: dict[type, Callable[[Number, Number], Number]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: lambda a, b: a / _within(b, -1, 1),
}
_SIGNS = {ast.Lt: (-1,), ast.LtE: (-1, 0), ast.Gt: (1,), ast.GtE: (0, 1), ast.Eq: (0,), ast.NotEq: (-1, 1)}
_SPELLINGS = {"^": "**", "−": "-", "·": "*", "×": "*", "≤": "<=", "≥": ">=", "≠": "!=", "∞": "oo"}


class Typed:
    """A formula, which gives a number at a point, or a comparison, which gives True or False."""

    def __init__(self, text: str, variables: Collection[str] = ()) -> None:
        source = " ".join("".join(_SPELLINGS.get(letter, letter) for letter in text).split())
        self._source, self._variables = source.encode(), variables
        self.tree = ast.parse(re.sub(r"\blambda\b", "lambd_", source), mode="eval").body
        self.at = self.compiled(self.tree)

    def spelling(self, node: ast.expr) -> str:
        """A part, as it was typed."""
        return self._source[node.col_offset : node.end_col_offset].decode()

    def variables_in(self, node: ast.expr) -> set[str]:
        """The variables that a part uses."""
        called = {call.func for call in ast.walk(node) if isinstance(call, ast.Call)}
        names = (name for name in ast.walk(node) if isinstance(name, ast.Name) and name not in called)
        return set(map(self.spelling, names)).intersection(self._variables)

    def compiled(self, node: ast.expr) -> Callable[[Point], Any]:
        """A part, as a function of a point."""
        match node:
            case ast.Constant(value=True):
                return lambda point: True
            case ast.Constant():
                number = fmpq(*Fraction(self.spelling(node)).as_integer_ratio())
                return lambda point: number
            case ast.Name():
                name = self.spelling(node)
                return operator.itemgetter(name) if name in self._variables else lambda point: _CONSTANTS[name]()
            case ast.UnaryOp():
                operand = self.compiled(node.operand)
                return operand if isinstance(node.op, ast.UAdd) else lambda point: -operand(point)
            case ast.BinOp(op=ast.BitAnd() | ast.BitOr()):
                return self._joined(isinstance(node.op, ast.BitAnd), [node.left, node.right])
            case ast.BoolOp():
                return self._joined(isinstance(node.op, ast.And), node.values)
            case ast.BinOp():
                left, right = self.compiled(node.left), self.compiled(node.right)
                combine = _ARITHMETIC.get(type(node.op)) or functools.partial(
                    _power, is_fixed=not self.variables_in(node.right)
                )
                return lambda point: combine(left(point), right(point))
            case ast.Compare():
                return self._chain(node)
            case ast.IfExp():
                return self._cases([[node.body, node.test], [node.orelse, ast.Constant(True)]])
            case ast.Call(func=ast.Name(id="Piecewise")):
                return self._cases([pair.elts for pair in node.args if isinstance(pair, ast.Tuple)])
            case ast.Call(func=ast.Name(id=name)):
                function, arguments = _FUNCTIONS[name.lower().replace("arc", "a")], list(map(self.compiled, node.args))
                return lambda point: function(*[argument(point) for argument in arguments])
        raise ValueError(f"cannot evaluate {self.spelling(node)}")

    def _joined(self, needs_all: bool, nodes: list[ast.expr]) -> Callable[[Point], bool]:
        tests, join = list(map(self.compiled, nodes)), all if needs_all else any
        return lambda point: join(test(point) for test in tests)

    def _chain(self, node: ast.Compare) -> Callable[[Point], bool]:
        sides = list(map(self.compiled, (node.left, *node.comparators)))
        wanted = [_SIGNS[type(op)] for op in node.ops]

        def holds(point: Point) -> bool:
            gaps = (a - b for a, b in itertools.pairwise(side(point) for side in sides))
            return all(sign(gap) in signs for gap, signs in zip(gaps, wanted, strict=True))

        return holds

    def _cases(self, pairs: list[list[ast.expr]]) -> Callable[[Point], Number]:
        compiled = [list(map(self.compiled, pair)) for pair in pairs]

        def first(point: Point) -> Number:
            for value, test in compiled:
                if test(point):
                    return value(point)
            raise NoValueError

        return first
