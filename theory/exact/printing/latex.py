"""A formula as LaTeX that needs no package."""
# mypy: disable-error-code="misc"

import math
import re
from collections.abc import Iterable, Mapping
from typing import Any

import sympy
from sympy import Expr, S
from sympy.printing.latex import LatexPrinter

from theory.exact import held_functions
from theory.exact.balls import exclusive
from theory.exact.printing.decimals import exact_decimal, reads_as_decimal
from theory.exact.printing.letters import symbol_latex
from theory.exact.printing.products import Product, Root, arranged
from theory.exact.printing.widths import width_of

Names = Mapping[Any, str]
"""Other names for symbols, such as {"N": "K", "T": "n"}. A new name may also be LaTeX."""

_OPERATORS = {
    **{name: "\\" + name for name in ("log", "exp", "sin", "cos", "tan", "sinh", "cosh", "tanh")},
    "atan": r"\arctan",
    "gamma": r"\Gamma",
    "HeldGamma": r"\Gamma",
    "Min": r"\min",
    "Max": r"\max",
}
_FENCES = {
    "ceiling": (r"\lceil ", r"\rceil "),
    "floor": (r"\lfloor ", r"\rfloor "),
    "Abs": (r"\vert ", r"\vert "),
}
LONGEST_EXPONENT = 6


def _has_minus(term: Expr) -> bool:
    return bool(term.as_coeff_Mul()[0].is_extended_negative)


def _with_minus_in_front(product: Product) -> Product:
    """(−a − b)·c as −(a + b)·c."""
    negative = product.negative
    for side in (product.above, product.below):
        for place, factor in enumerate(side):
            if factor.is_Add and all(map(_has_minus, factor.args)):
                side[place], negative = -factor, not negative
    return product._replace(negative=negative)


def _is_half_power(factor: Expr) -> bool:
    return bool(
        factor.is_Pow and factor.base.is_positive and factor.exp.free_symbols and factor.exp.as_coeff_Mul()[0] == S.Half
    )


def _with_half_powers_inside(product: Expr) -> Expr:
    """N^(α/2) as the root of N^α, so that it joins the product's other roots."""
    halves = {f: sympy.Pow(f.base ** (2 * f.exp), S.Half, evaluate=False) for f in product.args if _is_half_power(f)}
    if not halves or not any(map(_is_root, product.args)):
        return product
    return sympy.Mul(*(halves.get(factor, factor) for factor in product.args), evaluate=False)


def _is_root(factor: Expr) -> bool:
    return bool(factor.is_Pow and factor.exp == S.Half)


def _place_in_sum(term: Expr) -> tuple[bool, ...]:
    """Positive terms first, and of those a bound's leading term; N + 1, but 1 + 1/α."""
    names, rest = {symbol.name for symbol in term.free_symbols}, term.as_coeff_Mul()[1]
    return (
        _has_minus(term),
        bool(rest.is_Pow and rest.exp == -1),
        bool(term.is_Number) != _has_minus(term),
        not names,
        "T" not in names,
        "delta" in names,
        not any(map(_is_root, sympy.Mul.make_args(term))),
    )


class _Latex(LatexPrinter):
    def __init__(self, names: Names, width: float) -> None:
        super().__init__()
        self.names, self.width = {str(symbol): name for symbol, name in names.items()}, width
        self.slashed = False
        self.known: dict[tuple[Expr, bool, float], str] = {}

    def flat(self, expr: Expr, beside: str = "") -> str:
        """With a/b for fractions, as in an exponent. No line can break between it and what is `beside` it."""
        outer = self.slashed, self.width
        self.slashed, self.width = True, self.width - width_of(beside, in_math=True)
        text = self.part(expr)
        self.slashed, self.width = outer
        return text

    def part(self, expr: Expr) -> str:
        # Each layout that is tried prints its parts again.
        if (key := (expr, self.slashed, self.width)) not in self.known:
            self.known[key] = self._print(expr)
        return self.known[key]

    def fits(self, text: str) -> bool:
        return math.isinf(self.width) or width_of(text, in_math=True) <= self.width

    def fenced(self, text: str, left: str = "(", right: str = ")", after: str = "") -> str:
        if r"\frac" not in text and r"\sqrt" not in text:
            return left + text + right
        # A line cannot break between \left and \right.
        return (
            rf"\left{left}{text}\right{right}" if self.fits(f"({text}){after}") else rf"\bigl{left}{text}\bigr{right}"
        )

    def call(self, name: str, *arguments: Expr) -> str:
        return name + self.fenced(", ".join(map(self.flat, arguments)))

    def joined(self, factors: list[Expr], show: Any, is_last: bool = True, after_number: bool = False) -> str:
        """Factors side by side. Only the last may be a bare log N, which would swallow what follows."""
        texts: list[str] = []
        for place, factor in enumerate(factors, 1):
            if isinstance(factor, sympy.log) and not (is_last and place == len(factors)):
                text = self.call(r"\log", *factor.args)
            else:
                text = self.fenced(show(factor)) if factor.is_Add else show(factor)
            is_word = text.startswith((r"\mathrm", r"\Gamma", "W_")) or any(
                t.startswith(r"\mathrm") for t in texts[-1:]
            )
            texts.append(
                (r"\cdot " if text[0].isdigit() else r"\," if is_word else "") + text if texts or after_number else text
            )
        return (" " if self.fits(" ".join(texts) + r"\quad\quad") else r" \allowbreak ").join(texts)

    def _print_Mul(self, expr: Expr) -> str:
        _, above, below = product = _with_minus_in_front(arranged(_with_half_powers_inside(expr), keep_domain=False))
        if not below:
            return product.minus + self.joined(above, self.part)
        top, bottom = (self.flat(s[0]) if len(s) == 1 else self.joined(s, self.flat) for s in (above, below))
        is_fraction_of_rest = len(below) == 1 and below[0].is_Integer and (above[0].is_Integer or "/" in top)
        if not self.slashed and is_fraction_of_rest and (rest := [f for f in above if not f.is_Integer]):
            numerator = above[0] if above[0].is_Integer else 1
            return (
                product.minus + rf"\frac{{{numerator}}}{{{bottom}}} " + self.joined(rest, self.part, after_number=True)
            )
        if not self.slashed and self.fits(stacked := rf"\frac{{{top}}}{{{bottom}}}"):
            return product.minus + stacked
        top, bottom = self.joined(above, self.flat, is_last=False), self.joined(below, self.flat)
        bottom = (
            self.fenced(bottom)
            if len(below) > 1 or (isinstance(below[0], held_functions.HeldDecimal) and r"\times" in bottom)
            else bottom
        )
        return product.minus + top + ("/" if self.fits(top + bottom) else r"/\allowbreak ") + bottom

    def _print_Rational(self, expr: Expr) -> str:
        if reads_as_decimal(expr):
            return str(exact_decimal(expr, latex=True))
        if power_of_ten := re.fullmatch("1(0{4,})", str(expr)):
            return f"10^{{{len(power_of_ten[1])}}}"
        return str(expr) if expr.is_Integer else self._print_Mul(expr)

    def _print_Add(self, expr: Expr, order: None = None) -> str:
        texts = [self.part(term) for term in sorted(self._as_ordered_terms(expr), key=_place_in_sum)]
        return texts[0] + "".join(f" - {text[1:]}" if text[0] == "-" else f" + {text}" for text in texts[1:])

    def root(self, radicand: Expr) -> str:
        text = self.part(radicand)
        return rf"\sqrt{{{text}}}" if self.fits(rf"\sqrt{{{text}}}") else self.fenced(text, "[", "]") + "^{1/2}"

    def _print_Pow(self, expr: Expr) -> str:
        base, exponent = expr.args
        if exponent == S.Half:
            return self.root(base)
        if expr.is_Pow and exponent.is_Rational and exponent < 0:
            return self._print_Mul(expr)
        if any(inner.is_Pow and inner.exp == -1 and inner.base.has(sympy.Pow) for inner in exponent.atoms(sympy.Pow)):
            exponent = sympy.together(exponent)
        # No line can break inside an exponent.
        if not exponent.is_Number and width_of(self.flat(exponent), in_math=True) > max(0.6 * self.width, 5):
            return self.call(r"\exp", sympy.Mul(exponent, sympy.log(base, evaluate=False), evaluate=False))
        raised = f"^{{{self.flat(exponent)}}}"
        text = self.flat(base, beside=f"(){raised}")
        is_atom = re.fullmatch(r"[\d.]+", text) or (base.is_Atom and not base.is_Number and "^" not in text)
        return (text if is_atom else self.fenced(text, after=raised)) + raised

    _print_HeldPower = _print_Pow

    def _print_Function(self, expr: Expr) -> str:
        name, first = type(expr).__name__, expr.args[0]
        if isinstance(expr, Root):
            return self.root(first)
        if name in _FENCES:
            return self.fenced(self.flat(first), *_FENCES[name])
        if name == "HeldDecimal":
            return exact_decimal(first, latex=True) or self.fenced(self.flat(first))
        if name in ("harmonic", "HeldHarmonic") and len(expr.args) == 1:
            return f"H_{{{self.flat(first)}}}"
        if name == "LambertW":
            return self.call(f"W_{{{self.flat((*expr.args, S.Zero)[1])}}}", first)
        if name == "StudentTail":
            return self.call(rf"\bar{{F}}_{{t({self.flat(first)})}}", expr.args[1])
        if name == "exp" and width_of(self.flat(first), in_math=True) <= LONGEST_EXPONENT and not first.has(sympy.exp):
            return f"e^{{{self.flat(first)}}}"
        if name == "log" and (first.is_Symbol or first.is_Integer):
            return rf"\log {self.flat(first)}"
        return self.call(_OPERATORS.get(name) or symbol_latex(name), *expr.args)

    _print_log = _print_exp = _print_gamma = _print_LambertW = _print_harmonic = _print_Function
    _print_ceiling = _print_floor = _print_Abs = _print_Min = _print_Max = _print_Function

    def _print_Symbol(self, expr: Expr) -> str:
        name = self.names.get(expr.name, expr.name)
        return f"{{{name}}}" if expr.name in self.names and "\\" in name else symbol_latex(name)

    _print_Dummy = _print_Symbol

    def _print(self, expr: Any, **options: Any) -> str:
        # sympy's own γ for Euler's constant would be mistaken for a parameter.
        return r"\gamma_{0}" if expr is sympy.EulerGamma else str(super()._print(expr, **options))

    def test(self, test: Expr) -> str:
        if not isinstance(test, Expr) or test.is_Integer:
            return self.flat(test)
        if hasattr(test, "rel_op"):
            return self.flat(sympy.Rel(*test.args, test.rel_op, evaluate=False))
        word, parts = test.as_logic()
        texts = (self.test(part) if hasattr(part, "rel_op") else f"({self.test(part)})" for part in parts)
        return {"and": r" \wedge ", "or": r" \vee "}[word].join(texts)

    def _print_If(self, expr: Expr) -> str:
        return self.by_cases(expr.cases())

    def _print_Piecewise(self, expr: Expr) -> str:
        return self.by_cases(expr.args)

    def by_cases(self, pairs: Iterable[tuple[Expr, Expr]]) -> str:
        cases = [
            (self.flat(value), r"\mbox{otherwise}" if test in (1, sympy.true) else r"\mbox{if }" + self.test(test))
            for value, test in pairs
        ]
        if all(self.fits(rf"\quad\quad\quad {value}{test}") for value, _ in cases for _, test in cases):
            rows = r" \\ ".join(f"{value} & {test}" for value, test in cases)
            return rf"\left\{{\begin{{array}}{{ll}} {rows} \end{{array}}\right."
        return self.fenced(r";\allowbreak\ ".join(rf"{value}\ \allowbreak{test}" for value, test in cases))


@exclusive
def to_latex(expr: Any, symbols: Names | None = None, width: float = math.inf) -> str:
    """A formula for LaTeX's math mode. `symbols` gives other names to symbols.

    A part wider than `width`, in em, is set so that lines can break inside it.
    """
    incomplete = sympy.Function("Gamma")
    tails = expr.atoms(held_functions.GammaTail) if isinstance(expr, sympy.Basic) else ()
    if tails:
        written_out = {tail: incomplete(*tail.args) / held_functions.gamma(tail.args[0]) for tail in tails}
        expr = expr.xreplace(written_out)
    return str(_Latex(symbols or {}, width).doprint(expr))
