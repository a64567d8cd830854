"""Try a statement at points of its region: at a witness, or at many, crowded on its edges and switches."""

import ast
import contextlib
import itertools
import random
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from flint import arb, ctx, fmpq

from theory.second_opinion.evaluator import NoValueError, Number, Point, Typed

BITS = 128
WITNESS_BITS = (256, 4096)

_ROUND = [fmpq(*ratio) for ratio in ((0, 1), (1, 1), (-1, 1), (2, 1), (1, 2), (3, 1), (-2, 1), (10, 1))]


class _Edge(NamedTuple):
    """A formula whose zeros are worth trying: where a condition ends, or a branch changes."""

    gap: Callable[[Point], Number]
    variables: set[str]


def _edges(typed: Typed) -> Iterator[_Edge]:
    zero = ast.Constant(0)
    for node in ast.walk(typed.tree):
        match node:
            case ast.Compare():
                sides = [node.left, *node.comparators]
            case ast.Call(func=ast.Name(id=name)) if name.lower() in ("min", "max", "abs", "log", "sqrt"):
                sides = [*node.args, zero][: max(2, len(node.args))]
            case ast.BinOp(op=ast.Div()):
                sides = [node.right, zero]
            case _:
                continue
        for a, b in itertools.pairwise(sides):
            gap = a if b is zero else ast.BinOp(a, ast.Sub(), b)
            yield _Edge(typed.compiled(gap), typed.variables_in(gap))


def _rational(number: Number) -> fmpq:
    if isinstance(number, arb) and not (number == 0 or 1e-300 < abs(number) < 1e300):
        raise ArithmeticError
    return number.mid().fmpq() if isinstance(number, arb) else number


class Trial:
    """An inequality and its conditions, each one chain of comparisons as text."""

    def __init__(self, claim: str, conditions: Sequence[str], variables: Sequence[str], integers: Collection[str]):
        self.claim, self.conditions = Typed(claim, variables), [Typed(text, variables) for text in conditions]
        self.variables, self.integers = variables, integers

    def _admits(self, point: Point) -> bool:
        """Whether the conditions hold. One with no value does not."""
        try:
            return all(point[name].q == 1 for name in self.integers) and all(c.at(point) for c in self.conditions)
        except NoValueError:
            return False

    def rejects(self, witness: Mapping[str, Fraction]) -> bool:
        """Whether it is certain that a point does not refute the statement."""
        point = {name: fmpq(*value.as_integer_ratio()) for name, value in witness.items()}
        for bits in WITNESS_BITS:
            with ctx.workprec(bits), contextlib.suppress(ArithmeticError):
                try:
                    return not self._admits(point) or bool(self.claim.at(point))
                except NoValueError:
                    return True
        return False

    def _zeros(self, edges: Sequence[_Edge], name: str, point: dict[str, fmpq]) -> Iterator[fmpq]:
        """Where each formula that lacks only this variable vanishes if it is linear; some number, if it is not."""
        for gap, variables in edges:
            if variables - point.keys() == {name}:
                with contextlib.suppress(ArithmeticError):
                    near, far = (gap(point | {name: at}) for at in (fmpq(1, 2), fmpq(1)))
                    yield _rational(1 - far / (2 * (far - near)))

    def _points(self, tries: int) -> Iterator[dict[str, fmpq]]:
        """Points of the region, the same in every run."""
        draw = random.Random(0)
        borders, switches = [edge for c in self.conditions for edge in _edges(c)], list(_edges(self.claim))
        for _ in range(tries if self.variables else 1):
            point: dict[str, fmpq] = {}
            for name in draw.sample(self.variables, len(self.variables)):
                kind = draw.random()
                marks = list(self._zeros(borders if kind < 0.7 else switches, name, point)) if kind < 0.85 else []
                value = draw.choice(marks or [*_ROUND, *point.values()])
                if len(marks) > 1 and draw.random() < 0.4:
                    value += (draw.choice(marks) - value) * fmpq(draw.randrange(64), 64)
                elif draw.random() < 0.6:
                    size = fmpq(draw.randint(1, 15), 8) * fmpq(2) ** draw.choice((-40, -10, -3, -1, 0, 0, 1, 3, 7, 30))
                    value += draw.choice((-1, 1, 1)) * size
                point[name] = fmpq(value.ceil()) if name in self.integers else value
            with contextlib.suppress(ArithmeticError):
                if self._admits(point):
                    yield point

    def failure(self, tries: int, or_any_point: bool = False) -> dict[str, Fraction] | None:
        """A point of the region where the inequality certainly fails or has no value, if one is found."""
        with ctx.workprec(BITS):
            for point in self._points(tries):
                try:
                    fails = or_any_point or not self.claim.at(point)
                except ArithmeticError as error:
                    fails = isinstance(error, NoValueError)
                if fails:
                    return {name: Fraction(int(point[name].p), int(point[name].q)) for name in self.variables}
        return None
