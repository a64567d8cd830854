"""Every path of a short game, in ball arithmetic. A comparison of balls is true only if it is certain."""

import functools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from flint import arb
from sympy import S

from theory.bounds.algorithms.base import Algorithm
from theory.bounds.algorithms.exp3 import Exp3
from theory.bounds.algorithms.exp3_ix import Exp3IX
from theory.bounds.algorithms.exp3_p import Exp3P
from theory.exact.balls import evaluator
from theory.exact.parameters import Parameter, exact, invalid, is_positive
from theory.exact.symbols import N, T, t

BITS = 256
MOST_PATHS = 100_000

Vector = Sequence[arb]
Matrix = Sequence[Sequence[Parameter]]
Adversary = Callable[[Sequence[int]], Sequence[Parameter]]
"""The next round's losses, given the arms played so far."""


class Round(NamedTuple):
    """The exponential weights, the probabilities drawn from, the arm, the losses and their estimates."""

    weights: Vector
    probabilities: Vector
    arm: int
    losses: Vector
    estimates: Vector


def ball(number: Parameter) -> arb:
    """A ball around a constant."""
    return evaluator(exact(number, "number"))(())


def total(terms: Iterable[arb]) -> arb:
    """The sum."""
    return sum(terms, arb(0))


def dot(left: Vector, right: Vector) -> arb:
    """The inner product."""
    return total(a * b for a, b in zip(left, right, strict=True))


def softmin(losses: Vector, eta: arb) -> list[arb]:
    """The probabilities in proportion to exp(−eta·loss)."""
    weights = [(-eta * loss).exp() for loss in losses]
    return [weight / total(weights) for weight in weights]


@dataclass(frozen=True)
class Path:
    """The rounds so far, their probability, and each arm's estimated and true total loss."""

    rounds: tuple[Round, ...]
    probability: arb
    estimates: Vector
    losses: Vector

    @property
    def arms(self) -> list[int]:
        """The arms played."""
        return [step.arm for step in self.rounds]

    def regret(self, arm: int | None = None) -> arb:
        """The regret to one arm, or to the best in hindsight."""
        best = functools.reduce(arb.min, self.losses) if arm is None else self.losses[arm]
        return total(step.losses[step.arm] for step in self.rounds) - best


class ShortGame:
    """Exp3, Exp3IX or Exp3P against a loss matrix or an adversary. Use it inside `precision`."""

    def __init__(self, algorithm: Algorithm, losses: Matrix | Adversary, rounds: int = 0) -> None:
        if not isinstance(algorithm, Exp3 | Exp3IX | Exp3P) or algorithm.with_defaults().left_out:
            raise invalid("algorithm", algorithm, "Exp3, Exp3IX or Exp3P with its parameters given")
        self.adversary = losses if callable(losses) else lambda played: losses[len(played)]
        self.rounds = rounds if callable(losses) else len(losses)
        if self.rounds < 1 or len(self.adversary([])) < 2:
            raise invalid("losses", losses, "for at least one round and two arms")
        self.arms = len(self.adversary([]))
        given = algorithm.with_defaults().subs({N: S(self.arms), T: S(self.rounds)}).arguments
        # One update rule covers the three: a parameter that an algorithm lacks is 0.
        gamma = given.get("gamma", S.Zero)
        mixing, implicit = (gamma, S.Zero) if isinstance(algorithm, Exp3P) else (S.Zero, gamma)
        self.rates = [evaluator(e, (t,)) for e in (given["eta"], mixing, implicit, given.get("beta", S.Zero))]

    def _start(self) -> Path:
        return Path((), arb(1), [arb(0)] * self.arms, [arb(0)] * self.arms)

    def _losses(self, path: Path) -> list[arb]:
        row = [exact(loss, "losses") for loss in self.adversary(path.arms)]
        if len(row) != self.arms or not all(is_positive(loss * (1 - loss), or_zero=True) for loss in row):
            raise invalid("losses", row, f"{self.arms} numbers in [0, 1] each round")
        return [ball(loss) for loss in row]

    def _continuations(self, path: Path) -> list[Path]:
        """The path after one more round, for each arm."""
        eta, mixing, implicit, bias = (rate([arb(len(path.rounds) + 1)]) for rate in self.rates)
        weights, losses = softmin(path.estimates, eta), self._losses(path)
        chances = [(1 - mixing) * weight + mixing / self.arms for weight in weights]
        true_totals = [old + new for old, new in zip(path.losses, losses, strict=True)]
        found = []
        for arm, chance in enumerate(chances):
            seen = [loss if i == arm else 0 for i, loss in enumerate(losses)]
            estimates = [(loss - bias) / (p + implicit) for loss, p in zip(seen, chances, strict=True)]
            rounds = (*path.rounds, Round(weights, chances, arm, losses, estimates))
            totals = [old + new for old, new in zip(path.estimates, estimates, strict=True)]
            found.append(Path(rounds, path.probability * chance, totals, true_totals))
        return found

    def follow(self, arms: Iterable[int]) -> Path:
        """The path on which these arms are drawn."""
        path = self._start()
        for arm in arms:
            path = self._continuations(path)[arm]
        return path

    def paths(self) -> Iterator[Path]:
        """Every complete path."""
        if self.arms**self.rounds > MOST_PATHS:
            raise ValueError(f"the game has {self.arms}^{self.rounds} paths; the limit is {MOST_PATHS:,}")
        waiting = [self._start()]
        while waiting:
            path = waiting.pop()
            if len(path.rounds) == self.rounds:
                yield path
            else:
                waiting += self._continuations(path)

    def expectation(self, quantity: Callable[[Path], arb]) -> arb:
        """The mean of a quantity over all paths."""
        return total(path.probability * quantity(path) for path in self.paths())

    def probability_at_least(self, event: Callable[[Path], bool]) -> arb:
        """The probability of the paths on which an event is certain."""
        return total(path.probability for path in self.paths() if event(path))
