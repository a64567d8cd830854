"""The symbols that every formula shares."""

from sympy import Dummy, Symbol

N = Symbol("N", integer=True, positive=True)
"""The number of arms."""

T = Symbol("T", integer=True, positive=True)
"""The number of rounds."""

delta = Symbol("delta", positive=True)
"""The probability with which a tail bound may fail."""

t = Symbol("t", integer=True, positive=True)
"""The current round, from 1."""

x = Symbol("x", real=True)
"""The variable of a law."""

p = Symbol("p", positive=True)
"""One arm's probability, the variable of a regulariser."""

eta = Dummy("eta", positive=True)
"""A learning rate, in derivations."""


class Local(Symbol):  # type: ignore[misc]
    """A variable of an estimator's formulas. No symbol of a user's equals it, even in another process."""


loss = Local("l", nonnegative=True)
"""The loss that was observed."""

round_scale = Local("s", positive=True)
"""The regulariser's scale in this round."""

SHARED = {symbol.name: symbol for symbol in (N, T, delta, t, x, p)}
