"""Functions that sympy must hold as they are, and a substitution that keeps them so.

sympy expands gamma(10**12), harmonic(10**12) and 12**(123456789/10**9) into integers that fill the
memory, and it expands incomplete gamma functions into differences that cancel.
"""
# mypy: disable-error-code="misc"

import functools
from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import Any

import mpmath
import sympy
from sympy import Expr, exp, pi, sqrt

LARGEST_EXPANDED_ARGUMENT = 30
LARGEST_GAMMA_SHAPE = 100_000
LARGEST_EXPANDED_ROOT = 12
LARGEST_EXPANDED_BITS = 4096


class Numeric(sympy.Function):
    """A function that sympy only holds. `_imp_` evaluates it for users' `evalf` and `lambdify`."""

    _imp_: Callable[..., Any]

    def _eval_mpmath(self) -> tuple[Callable[..., Any], tuple[Expr, ...]]:
        return type(self)._imp_, self.args


class Held(Numeric):
    """A function that is never expanded, and is positive wherever it has a value."""

    is_positive = True


class HeldGamma(Held):
    """The gamma function at a large positive number."""

    _imp_ = staticmethod(mpmath.gamma)


class HeldHarmonic(Held):
    """A harmonic number of large index."""

    _imp_ = staticmethod(mpmath.harmonic)


class HeldPower(Held):
    """A positive constant to a rational power with a large numerator or denominator."""

    _imp_ = staticmethod(mpmath.power)


class HeldDecimal(Held):
    """A positive decimal that stands in a formula as it is written."""

    _imp_ = staticmethod(mpmath.mpmathify)

    def _sympystr(self, printer: Any) -> str:
        return str(Decimal(self.args[0].p) / self.args[0].q)


class GammaTail(Held):
    """GammaTail(a, z) = Γ(a, z)/Γ(a) for z ≥ 0, the survival function of the Gamma law."""

    _imp_ = staticmethod(lambda a, z: mpmath.gammainc(a, z, regularized=True))

    @classmethod
    def eval(cls, a: Expr, z: Expr) -> Expr | None:
        if a.is_positive is False or z.is_nonnegative is False:
            return sympy.nan
        if (a - LARGEST_GAMMA_SHAPE).is_positive:  # Arb would take hours, and cannot be stopped
            raise ValueError(f"an incomplete gamma function's shape must be at most {LARGEST_GAMMA_SHAPE:,}, not {a}")
        return sympy.S.One if z == 0 else None

    def fdiff(self, argindex: int = 2) -> Expr:
        if argindex != 2:
            return super().fdiff(argindex)
        a, z = self.args
        return -power(z, a - 1) * exp(-z) / gamma(a)


class StudentTail(Held):
    """StudentTail(df, z), the survival function of Student's law."""

    @staticmethod
    def _imp_(df: Any, z: Any) -> Any:
        beyond = mpmath.betainc(df / 2, 0.5, 0, df / (df + z * z), regularized=True) / 2
        return beyond if z >= 0 else 1 - beyond

    @classmethod
    def eval(cls, df: Expr, z: Expr) -> Expr | None:
        return sympy.nan if df.is_positive is False or z.is_real is False else sympy.S.Half if z == 0 else None

    def fdiff(self, argindex: int = 2) -> Expr:
        if argindex != 2:
            return super().fdiff(argindex)
        df, z = self.args
        return -gamma((df + 1) / 2) / (gamma(df / 2) * sqrt(df * pi)) * power(1 + z**2 / df, -(df + 1) / 2)


class LambertW(sympy.LambertW):
    """Lambert's W on its lower real branch, which sympy takes for complex when the argument has symbols."""

    is_negative = True


def lambert(argument: Expr, branch: Expr = sympy.S.Zero) -> Expr:
    """Lambert's W on the real branch 0 or -1."""
    return sympy.LambertW(argument) if branch == 0 else LambertW(argument, branch)


def _is_large(argument: Expr) -> bool:
    return bool(argument.is_Rational and argument > LARGEST_EXPANDED_ARGUMENT)


def gamma(argument: Expr) -> Expr:
    """Γ(argument), safe at any size."""
    return HeldGamma(argument) if _is_large(argument) else sympy.gamma(argument)


def harmonic(index: Expr) -> Expr:
    """1 + 1/2 + ... + 1/index, safe at any size."""
    return HeldHarmonic(index) if _is_large(index) else sympy.harmonic(index)


def power(base: Expr, exponent: Expr) -> Expr:
    """base**exponent, safe for any rational exponent."""
    if base.is_Pow and base.base.is_Rational and base.base > 0:
        base, exponent = base.base, base.exp * exponent
    if not exponent.is_Rational:
        # sympy would sooner or later split 2^(T − 10^10), and multiply out the constant.
        shift, varying = exponent.as_coeff_Add()
        is_huge = base.is_number and shift != 0 and power(base, shift).has(HeldPower) and abs(shift) > 1
        return power(base, shift) * base**varying if is_huge else base**exponent
    constant, rest = base.as_independent(*base.free_symbols, as_Add=False)
    bits = max((max(abs(r.p), r.q).bit_length() for r in constant.atoms(sympy.Rational)), default=0)
    if isinstance(constant, HeldPower):
        return power(constant.args[0], constant.args[1] * exponent) * rest**exponent
    if constant in (-1, 0, 1):
        return base**exponent
    if exponent.q <= LARGEST_EXPANDED_ROOT and bits * abs(exponent.p) <= LARGEST_EXPANDED_BITS:
        return base**exponent
    if constant.is_negative:
        constant, rest = -constant, -rest
    return HeldPower(constant, exponent) * rest**exponent if constant.is_positive else base**exponent


def exponential(argument: Expr) -> Expr:
    """exp(argument), where sympy would turn a term c·log(b) into the power b**c."""
    powers, others = [], []
    for term in sympy.Add.make_args(argument):
        coefficient, factor = term.as_coeff_Mul()
        if isinstance(factor, sympy.log):
            powers.append(power(factor.args[0], coefficient))
        else:
            others.append(term)
    return sympy.Mul(*powers) * exp(sympy.Add(*others))


def arctangent(z: Expr) -> Expr:
    """atan(z), where sympy would reduce atan(tan(c)) in floating point."""
    return sympy.atan(z.replace(sympy.tan, lambda inner: sympy.sin(inner) / sympy.cos(inner)))


def tangent(z: Expr) -> Expr:
    """tan(z), where sympy would write cot for tan(π/2 − z)."""
    return sympy.tan(z).replace(sympy.cot, lambda inner: sympy.cos(inner) / sympy.sin(inner))


@functools.lru_cache(maxsize=4096)
def plain_form(call: Expr) -> Expr | None:
    """A hyperbolic function or a tangent, in the functions that series are built from."""
    z = call.args[-1]
    forms = {
        sympy.sinh: lambda: (exponential(z) - exponential(-z)) / 2,
        sympy.cosh: lambda: (exponential(z) + exponential(-z)) / 2,
        sympy.tanh: lambda: 1 - 2 / (exponential(2 * z) + 1),
        sympy.tan: lambda: sympy.Mul(sympy.sin(z), 1 / sympy.cos(z), evaluate=False),
    }
    return forms[call.func]() if call.func in forms else None


SAFE: dict[Any, Callable[..., Expr]] = {
    sympy.Pow: power,
    sympy.exp: exponential,
    sympy.tan: tangent,
    sympy.atan: arctangent,
    sympy.gamma: gamma,
    sympy.harmonic: harmonic,
}
"""What builds each of sympy's functions in its place."""


def substitute(expr: Expr, values: Mapping[Expr, Expr]) -> Expr:
    """Like `expr.xreplace(values)`, and safe for any numbers."""
    if expr in values:
        return sympy.S(values[expr])
    if hasattr(expr, "substituted"):
        return expr.substituted(values)
    arguments = tuple(substitute(argument, values) for argument in expr.args)
    if arguments == expr.args:
        return expr
    return SAFE.get(expr.func, expr.func)(*arguments)
