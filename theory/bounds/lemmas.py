"""What a derivation may cite: lemmas and certified constants. They are all that the tests take on trust.

Each is stated once, in letters, beside the algorithm that it is about. Those here hold for every algorithm.
"""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import sympy
from sympy import Dummy, Expr, S, log

from theory.bounds.setting import REGRETS, Regret
from theory.bounds.steps import Line
from theory.exact.conditions import at_most, below, equal, with_values
from theory.exact.held_functions import substitute
from theory.exact.printing import to_text
from theory.exact.switches import Min
from theory.exact.symbols import T, delta, eta, t
from theory.exact.value import Value

REGRET = sympy.Symbol("R")

# The letters of the parameters. Like all that theorems solve for, they are no symbols of a user's.
s, gamma, beta, M = sympy.symbols("s gamma beta M", positive=True, cls=Dummy)
PARAMETERS = {"scale": s, "eta": eta, "gamma": gamma, "beta": beta, "cap": M}

L = Dummy("L", nonnegative=True)
"""The most that some fixed arm loses. A theorem that gives it a value claims only such losses."""

OURS = "model-derived"


@dataclass(frozen=True, eq=False)
class Lemma:
    """An inequality that holds for the algorithms that it `covers`, if the values of its letters meet its `needs`.

    The `statement` bounds R, or a quantity that another lemma bounds R by. A theorem gives values only to the `free`
    letters, at each of which the lemma holds. One with a `premise` turns that bound on R into another.
    """

    name: str
    source: str
    words: str
    statement: Any
    covers: Callable[[Any], bool] = lambda algorithm: True
    needs: tuple[Any, ...] = ()
    free: tuple[Expr, ...] = ()
    premise: Expr | None = None
    senses: Sequence[str] = ("pseudo",)
    """The senses of regret in which it may be read."""
    gives: Regret | None = None
    """The sense of its statement, where that is not its premise's."""
    fails: Expr = S.Zero
    """The probability with which it may fail."""

    @functools.lru_cache(maxsize=256)  # noqa: B019 (lemmas live as long as their modules)
    def stated_at(self, free: tuple[Expr, ...]) -> tuple[str, Any]:
        """Its words and its statement, at these values of its free letters."""
        at = dict(zip(self.free, free, strict=True))
        risk = "" if self.fails == 0 else f", except with probability `{to_text(substitute(self.fails, at))}`"
        return f"{self.words}{risk} ({self.source})", with_values(self.statement, at)


@dataclass(frozen=True, eq=False)
class Constant:
    """A positive quantity of a law or a regulariser. The lemmas hold with any larger number for its `letter`.

    `find` takes that part and the `Derivation`. `working` gives the lines that show what is computed.
    """

    letter: Expr
    words: str
    find: Callable[[Any, Any], Value]
    working: Callable[[Any], Sequence[Line]] = lambda part: ()


def is_steady(algorithm: Any) -> bool:
    """Whether no parameter changes with the round."""
    return t not in algorithm.free_symbols


level = Dummy("q", positive=True)


def likely(
    name: str, source: str, words: str, statement: Any, covers: Callable[[Any], bool], needs: tuple[Any, ...] = ()
) -> Lemma:
    """A lemma that fails with probability at most `level`, which the theorem chooses."""
    needs = (*needs, below(0, level), at_most(level, 1))
    return Lemma(name, source, words, statement, covers, needs, free=(level,), senses=("tail",), fails=level)


_a, _b = Dummy("a"), Dummy("b")

AT_MOST_T = Lemma(
    "trivial bound",
    "losses lie in `[0, 1]`",
    "The regret never exceeds `T`",
    at_most(REGRET, Min(_a, T)),
    free=(_a,),
    premise=_a,
    senses=REGRETS,
)
INTEGRATED_TAIL = Lemma(
    "integrated tail",
    "Lattimore and Szepesvári, Note 1",
    "The tail bound holds for every `delta` at once, so in expectation",
    at_most(REGRET, _a + _b),
    covers=lambda algorithm: delta not in algorithm.free_symbols,
    needs=(at_most(0, _a), at_most(0, _b)),
    free=(_a, _b),
    premise=_a + _b * log(1 / delta),
    senses=("tail",),
    gives="expected",
)
FIXED_LOSSES = Lemma(
    "fixed losses",
    "by definition",
    "On a fixed loss sequence the expected regret is the pseudo-regret",
    at_most(REGRET, _a),
    free=(_a,),
    premise=_a,
    gives="expected",
)
PSEUDO_REGRET = Lemma(
    "pseudo-regret",
    "Jensen's inequality",
    "The pseudo-regret is at most the expected regret",
    at_most(REGRET, _a),
    free=(_a,),
    premise=_a,
    senses=("expected",),
    gives="pseudo",
)

first_rate, fall, last_rate = sympy.symbols("c k eta_T", positive=True, cls=Dummy)
RATES = sympy.Sum(eta, (t, 1, T))
FALLING = (equal(eta, first_rate * t**-fall), below(fall, 1), equal(last_rate, first_rate * T**-fall))
"""The needs of a lemma about a rate that falls as a power of the round."""

POWER_SUM = Lemma(
    "sum of a power",
    "comparison with an integral",
    "The rate falls as a power of the round",
    at_most(RATES, first_rate * T ** (1 - fall) / (1 - fall)),
    needs=FALLING,
    senses=REGRETS,
)
HARMONIC_SUM = Lemma(
    "harmonic sum",
    "comparison with an integral",
    "The harmonic sum",
    at_most(sympy.Sum(1 / t, (t, 2, T)), log(T)),
    senses=REGRETS,
)
