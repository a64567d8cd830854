"""A normal form for smooth formulas: a quotient of polynomials in *kernels*.

A kernel is a variable, a root, an exponential, a logarithm or any other function.

FLINT multiplies and factors, under caps on size; sympy's `expand`, `factor` and `simplify` have none. Each
rewriting is an identity on the box. Where a cap is hit the functions raise ArithmeticError.
"""

import functools
import math
from fractions import Fraction
from typing import Any, NamedTuple

import sympy
from flint import fmpq, fmpq_mpoly_ctx, fmpz
from sympy import Expr, S

from theory.exact.balls import MOST_BITS, enclose, precision
from theory.exact.boxes import BITS, Box, fixed_sign, restricted
from theory.exact.held_functions import HeldPower, arctangent, exponential, plain_form, power

MOST_TERMS = 300
MOST_KERNELS = 24
HIGHEST_DEGREE = 48
HIGHEST_ROOT = 12


def _as_power(leaf: Expr) -> tuple[Expr, Expr]:
    """A leaf as a rational power of a base, so that x and sqrt(x), or exp(x) and exp(-2x), share a kernel."""
    if isinstance(leaf, sympy.exp):
        exponent, rest = leaf.args[0].as_coeff_Mul(rational=True)
        base = sympy.exp(rest)
    elif isinstance(leaf, HeldPower) and leaf.args[1] < 0:
        base, exponent = HeldPower(leaf.args[0], -leaf.args[1]), S.NegativeOne
    else:
        base, exponent = leaf.args if leaf.is_Pow and leaf.exp.is_Rational else (leaf, S.One)
    if exponent.q > HIGHEST_ROOT or abs(exponent) > HIGHEST_DEGREE:
        return (leaf, S.One) if exponent > 0 else (1 / leaf, S.NegativeOne)
    return base, exponent


def _is_arithmetic(expr: Expr) -> bool:
    is_small_power = expr.is_Pow and expr.exp.is_Integer and abs(expr.exp) <= HIGHEST_DEGREE
    return bool(expr.is_Add or expr.is_Mul or is_small_power)


def _leaves(expr: Expr) -> set[Expr]:
    if _is_arithmetic(expr):
        return set().union(*map(_leaves, expr.args))
    return set() if expr.is_Rational else {expr}


def capped(polynomial: Any) -> Any:
    """The polynomial, if it is small enough to go on with."""
    if len(polynomial) > MOST_TERMS or polynomial.total_degree() > 4 * HIGHEST_DEGREE:
        raise ArithmeticError("the polynomial is too large")
    return polynomial


def _raised(polynomial: Any, exponent: int) -> Any:
    return functools.reduce(lambda result, _: capped(result * polynomial), range(exponent), polynomial**0)


class Quotient:
    """A formula as numerator/denominator, two coprime polynomials in its kernels."""

    def __init__(self, expr: Expr) -> None:
        roots: dict[Expr, int] = {}
        for base, exponent in map(_as_power, _leaves(expr)):
            roots[base] = math.lcm(roots.get(base, 1), exponent.q)
        if len(roots) > MOST_KERNELS:
            raise ArithmeticError("the formula has too many different parts")
        bases = sorted(roots, key=sympy.default_sort_key)
        self.kernels = [power(base, sympy.Rational(1, roots[base])) for base in bases]
        self.ring = fmpq_mpoly_ctx.get(("k", max(1, len(bases))), "lex")
        self._generators = {base: (self.ring.gen(k), roots[base]) for k, base in enumerate(bases)}
        self.numerator, self.denominator = self._convert(expr)

    def _convert(self, expr: Expr) -> tuple[Any, Any]:
        one = self.ring.constant(1)
        if expr.is_Rational:
            return one * fmpq(int(expr.p), int(expr.q)), one
        if expr.is_Add or expr.is_Mul:
            top, bottom = self._convert(expr.args[0])
            for above, below in map(self._convert, expr.args[1:]):
                top, bottom = top * below + above * bottom if expr.is_Add else top * above, bottom * below
                common = top.gcd(bottom)
                top, bottom = capped(top / common), capped(bottom / common)
            return top, bottom
        if _is_arithmetic(expr):
            (top, bottom), degree = self._convert(expr.base), int(expr.exp)
        else:
            base, exponent = _as_power(expr)
            top, root = self._generators[base]
            bottom, degree = one, int(exponent * root)
        top, bottom = (top, bottom) if degree > 0 else (bottom, top)
        return _raised(top, abs(degree)), _raised(bottom, abs(degree))

    def as_formula(self) -> Expr:
        """The whole quotient, back in sympy."""
        return self.formula(self.numerator) / self.formula(self.denominator)

    def formula(self, polynomial: Any) -> Expr:
        """A polynomial in the kernels, back in sympy."""
        terms = []
        for degrees, c in polynomial.terms():
            powers = (kernel ** int(d) for kernel, d in zip(self.kernels, degrees, strict=False) if d)
            terms.append(sympy.Mul(sympy.Rational(int(c.p), int(c.q)), *powers))
        return sympy.Add(*terms)


class Factors(NamedTuple):
    """constant × Π factor^multiplicity. Factors of negative multiplicity never vanish on the box."""

    constant: Expr
    powers: tuple[tuple[Expr, int], ...]

    def product(self) -> Expr:
        """The factors, multiplied."""
        return sympy.Mul(self.constant, *(factor**k for factor, k in self.powers))


@functools.lru_cache(maxsize=8192)
def _factored(expr: Expr, rounds: int = 2) -> Factors:
    quotient, constant = Quotient(expr), S.One
    if quotient.numerator.is_zero():
        return Factors(S.Zero, ())
    powers: dict[Expr, int] = {}
    for polynomial, side in ((quotient.numerator, 1), (quotient.denominator, -1)):
        content, found = polynomial.factor()
        constant *= sympy.Rational(int(content.p), int(content.q)) ** side
        for part, multiplicity in found:
            factor = quotient.formula(part)
            # sympy turns the square of a root back into its radicand, which may cancel further.
            has_roots = any(k.is_Pow and not k.base.is_Symbol for k in quotient.kernels)
            again = _factored(factor, rounds - 1) if rounds and has_roots else Factors(S.One, ((factor, 1),))
            constant *= again.constant ** (side * int(multiplicity))
            for inner, k in again.powers:
                powers[inner] = powers.get(inner, 0) + k * side * int(multiplicity)
    return Factors(constant, tuple((factor, k) for factor, k in powers.items() if k and constant))


def factored(expr: Expr, box: Box) -> Factors:
    """The irreducible factors of a smooth formula."""
    return _factored(tidy(expr, box))


def expanded(expr: Expr, box: Box) -> Expr:
    """A smooth formula as a sum of terms over a common, factored denominator."""
    constant, powers = factored(expr, box)
    below = sympy.Mul(*(factor**k for factor, k in powers if k < 0))
    above = Quotient(sympy.Mul(constant, *(factor**k for factor, k in powers if k > 0)))
    scale = below / above.formula(above.denominator)
    return sympy.Add(*(term * scale for term in sympy.Add.make_args(above.formula(above.numerator))))


def is_zero(expr: Expr, box: Box) -> bool:
    """Whether the normal form shows a smooth formula to be zero all over the box."""
    try:
        return bool(factored(expr, box).constant == 0)
    except ArithmeticError:
        return False


@functools.lru_cache(maxsize=8192)
def sign(constant: Expr) -> int | None:
    """The certified sign of a constant: -1, 0 or 1, or None where it cannot be told from zero or has no value."""
    for most_bits in (2 * BITS, MOST_BITS):
        lower, upper = found = enclose(constant, digits=1, most_bits=most_bits)
        if lower > 0 or upper < 0 or lower == upper:
            return (lower > 0) - (upper < 0)
        with precision(BITS):
            if found.size < math.inf and is_zero(constant, ()):
                return 0
    return None


def plainest(expr: Expr) -> Expr:
    """A constant as the short fraction that it is proved to be, such as 3 for log(8)/log(2); or else as it is."""
    if expr.is_Rational or expr.free_symbols:
        return expr
    lower, upper = enclose(expr, digits=20, most_bits=BITS)
    if not (max(-lower, upper) < 1e15 and upper - lower < 1e-9):
        return expr
    guess = Fraction(lower).limit_denominator(1000)
    return sympy.Rational(guess) if lower <= guess <= upper and sign(expr - sympy.Rational(guess)) == 0 else expr


def _positive_factors(expr: Expr, box: Box) -> list[tuple[Expr, int]]:
    """Positive formulas whose powers multiply to |expr|, which must never vanish."""
    constant, powers = factored(expr, box)
    if constant == 0:
        raise ArithmeticError("a formula that must not vanish is zero")
    found = [(factor * fixed_sign(factor, restricted(box, factor)), k) for factor, k in powers]
    for number, side in ((abs(constant.p), 1), (constant.q, -1)):
        primes = fmpz(number).factor() if number < 2**40 else [(number, 1)]
        found += [(sympy.Integer(int(prime)), side * int(k)) for prime, k in primes]
    return found


def _log(expr: Expr, box: Box) -> Expr:
    terms = []
    for factor, k in _positive_factors(expr, box):
        if isinstance(factor, sympy.exp):
            terms.append(k * factor.args[0])
        elif factor.is_Pow and not factor.exp.is_Integer:
            terms.append(k * factor.exp * _log(factor.base, box))
        else:
            terms.append(k * sympy.log(factor))
    return sympy.Add(*terms)


def _exp(exponent: Expr, box: Box) -> Expr:
    return sympy.Mul(*map(exponential, sympy.Add.make_args(expanded(exponent, box))))


def _with_joined_powers(product: Expr) -> Expr:
    """A product with one power of each whole number, as sympy would write it if they were not held."""
    exponents: dict[Expr, Expr] = {}
    for factor in sympy.Mul.make_args(product):
        base, exponent = factor.args if factor.is_Pow else (factor, S.One)
        if isinstance(base, HeldPower) and exponent.is_Rational:
            base, exponent = base.args[0], base.args[1] * exponent
        exponents[base] = exponents.get(base, S.Zero) + exponent
    return sympy.Mul(*(power(base, exponent) for base, exponent in exponents.items()))


def _plain_arctangent(constant: Expr) -> Expr:
    """c for the tangent of c, and π/12 for 1/(2 + √3), which is how asin(1/2) arrives."""
    for angle in (wave.args[0] for wave in constant.atoms(sympy.sin)):
        if constant == sympy.sin(angle) / sympy.cos(angle) and sign(sympy.pi**2 - 4 * angle**2) == 1:
            return angle
    return arctangent(sympy.expand(sympy.radsimp(constant)))


def tidy(expr: Expr, box: Box) -> Expr:
    """The formula with every logarithm, root and exponential broken into its simplest parts."""
    return expr if expr.is_Atom else _tidy(expr, restricted(box, expr))


@functools.lru_cache(maxsize=16384)
def _tidy(expr: Expr, box: Box) -> Expr:
    if expr.is_Pow and expr.exp.is_even and isinstance(expr.base, sympy.cos) and expr.is_number:
        return (1 - sympy.sin(expr.base.args[0]) ** 2) ** (expr.exp / 2)
    if expr.is_Add or expr.is_Mul or (expr.is_Pow and expr.exp.is_Integer):
        found = expr.func(*(tidy(argument, box) for argument in expr.args))
        return _with_joined_powers(found) if found.has(HeldPower) else found
    if isinstance(expr, sympy.atan) and expr.is_number and expr.count_ops() < 12:
        return _plain_arctangent(expr.args[0])
    if isinstance(expr, sympy.gamma) and expr.args[0].is_Rational:
        return sympy.expand_func(expr)
    if expr.is_Pow or isinstance(expr, HeldPower):
        base, exponent = expr.args
        if not exponent.is_Rational:
            return _exp(exponent * _log(base, box), box)
        return sympy.Mul(*(power(factor, k * exponent) for factor, k in _positive_factors(base, box)))
    if isinstance(expr, sympy.exp):
        return _exp(expr.args[0], box)
    if isinstance(expr, sympy.log):
        return _log(expr.args[0], box)
    if isinstance(expr, sympy.Abs):  # sympy's way to write the root of a square, which is not zero
        return tidy(expr.args[0], box) * fixed_sign(expr.args[0], box)
    if isinstance(expr, sympy.erfc):
        return 1 - sympy.erf(tidy(expr.args[0], box))
    plain = plain_form(expr) if expr.is_Function else None
    return expr if plain is None else tidy(plain, box)


@functools.lru_cache(maxsize=4096)
def derivative(expr: Expr, variable: Expr) -> Expr:
    """The derivative of a tidy formula."""
    if not expr.has_free(variable):
        return S.Zero
    if expr.is_Add:
        return sympy.Add(*(derivative(term, variable) for term in expr.args))
    if expr.is_Mul:
        first, rest = expr.as_two_terms()
        return derivative(first, variable) * rest + first * derivative(rest, variable)
    if expr.is_Pow and expr.exp.is_Rational:
        return expr.exp * expr.base ** (expr.exp - 1) * derivative(expr.base, variable)
    if expr.is_Function:
        return expr.fdiff() * derivative(expr.args[0], variable)
    return expr.diff(variable)


def linear_in(expr: Expr, kernel: Expr) -> tuple[Expr, Expr]:
    """a and b with expr = a·kernel + b, where a gathers the terms that have the kernel as a factor."""
    terms = sympy.Add.make_args(expr)
    having = [term for term in terms if kernel in sympy.Mul.make_args(term)]
    return sympy.Add(*(term / kernel for term in having)), sympy.Add(*(t for t in terms if t not in having))
