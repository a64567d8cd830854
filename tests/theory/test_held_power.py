"""A power too large to expand still has a numerical value."""

import sympy

from theory.exact.held_functions import power


def test_a_huge_whole_power_is_evaluated_without_expanding_it():
    huge = power(sympy.Integer(10**9), sympy.Integer(10**9))
    assert abs(sympy.log(huge.evalf(), 10).evalf() - 9 * 10**9) < 1e-3
