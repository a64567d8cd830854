"""From an algorithm to its kernels."""

import functools

from sims.engine.players import PolicyKernels
from theory.exact.parameters import invalid


@functools.singledispatch
def kernels_for(algorithm: object, N: int, T: int) -> PolicyKernels:
    """The kernels of an algorithm whose parameters are all numbers, or formulas in the round t."""
    raise invalid("algorithm", algorithm, "a built-in algorithm, such as Exp3(), or a sims.Policy")
