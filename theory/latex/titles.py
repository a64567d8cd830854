"""What laws and algorithms are called in a paper."""

import itertools
from collections.abc import Iterable, Mapping
from typing import Any

import sympy
from sympy import Expr

from theory.bounds.algorithms.base import Algorithm
from theory.bounds.algorithms.estimators import Estimator, Importance
from theory.exact.conditions import equal, own_symbols
from theory.exact.frozen import Frozen
from theory.exact.letters import OF_PARAMETERS, letter, renaming
from theory.exact.parameters import invalid
from theory.exact.symbols import p, x
from theory.latex.cells import Cell, Math, Part, Style
from theory.smoothing.laws.distribution import Distribution
from theory.smoothing.laws.transforms import Conditioned, Mirrored
from theory.smoothing.laws.typed import Law
from theory.smoothing.regularizers.separable import Regularizer, WeightedSum

_SPELLINGS = {
    "Frechet": "Fréchet",
    "ShiftedPareto": "Shifted Pareto",
    "ShiftedWeibull": "Shifted Weibull",
    "LogNormal": "Log-normal",
    "StudentT": "Student",
    "LogBarrier": "log-barrier",
    "Exp3IX": "Exp3-IX",
    "Exp3P": "Exp3.P",
    "TsallisINF": "Tsallis-INF",
}
_ESTIMATORS = {
    "exact": "exact probabilities",
    "resampling": "geometric resampling",
    "conditional": "conditional resampling",
    "importance": "importance weights",
    "reduced-variance": "reduced variance",
}


def listed(items: Iterable[Iterable[Part]], between: str = ", ") -> list[Part]:
    """Several runs of parts, with words between them."""
    return list(itertools.chain.from_iterable((between, *item) for item in items))[1:]


def _family(value: Frozen) -> str:
    return _SPELLINGS.get(type(value).__name__, type(value).__name__)


def _in_parentheses(formulas: list[Math]) -> Math:
    return Math(
        f"({', '.join(formula.text for formula in formulas)})",
        lambda width: "(" + ", ".join(formula.latex(width / len(formulas)) for formula in formulas) + ")",
    )


def law_name(law: Frozen, style: Style) -> list[Part]:
    """A law or a regulariser: its family and parameters, or the formula that was typed."""
    if isinstance(law, Mirrored):
        return ["Mirrored ", *law_name(law.law, style)]
    if isinstance(law, Conditioned):
        return ["Excess over ", style.parameter(law.above), " of ", *law_name(law.law, style)]
    if isinstance(law, Law):
        survival = style.math(equal(sympy.Function("S")(x), law.survival))
        return [survival, " on ", _in_parentheses([style.math(end) for end in law.support])]
    if type(law) in (Regularizer, WeightedSum) and isinstance(law, Regularizer):
        return [style.math(equal(sympy.Function("psi")(p), law.formula))]
    given = [style.parameter(value) for value in law.arguments.values() if isinstance(value, Expr)]
    return [_family(law), _in_parentheses(given)] if given else [_family(law)]


def algorithm_name(algorithm: Any, style: Style) -> list[Part]:
    """An algorithm with its law or regulariser and its estimator, but without its rates."""
    if not isinstance(algorithm, Algorithm):
        return [str(getattr(algorithm, "label", algorithm))]
    details: list[list[Part]] = []
    for value in algorithm.arguments.values():
        if isinstance(value, Law):
            details.append(["noise of survival function ", *law_name(value, style)])
        elif isinstance(value, Estimator):
            formulas = [style.math(part) for part in value.arguments.values() if part is not None]
            if value != Importance():
                details.append([value.title, " ", _in_parentheses(formulas)] if formulas else [value.title])
        elif isinstance(value, Frozen):
            details.append([*law_name(value, style), " noise" if isinstance(value, Distribution) else ""])
        elif isinstance(value, str):
            details.append([_ESTIMATORS.get(value, value)])
    return [_family(algorithm), " with " if details else "", *listed(details, " and ")]


def parameters_of(algorithm: Any, taken: Iterable[Expr] = ()) -> dict[Expr, Expr]:
    """The rates, scale and cap that an algorithm has been given, by their letters."""
    arguments = algorithm.arguments if isinstance(algorithm, Algorithm) else {}
    given = {letter(OF_PARAMETERS.get(name, name)): v for name, v in arguments.items() if isinstance(v, Expr)}
    new = renaming(given, own_symbols([*algorithm.free_symbols, *taken]), arguments) if given else {}
    return {new.get(name, name): value for name, value in given.items()}


def labelled(items: Any, name: str, example: str) -> list[tuple[Cell | None, Any]]:
    """A list of things, or a mapping from the author's labels to them, as pairs of a label and a thing."""
    pairs: list[tuple[Cell | None, Any]]
    if isinstance(items, Mapping):
        pairs = [(Cell.of(label if isinstance(label, str) else str(label)), item) for label, item in items.items()]
    else:
        is_list = isinstance(items, Iterable) and not isinstance(items, str)
        pairs = [(None, item) for item in items] if is_list else []
    if not pairs:
        raise invalid(name, items, f"a list such as {example}, or a mapping from labels to {name}")
    return pairs
