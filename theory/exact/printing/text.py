"""A formula as plain text."""
# mypy: disable-error-code="misc"

from typing import Any

from sympy import Expr
from sympy.printing.precedence import PRECEDENCE
from sympy.printing.str import StrPrinter

from theory.exact.balls import exclusive
from theory.exact.printing.decimals import exact_decimal, reads_as_decimal
from theory.exact.printing.products import arranged


class _Text(StrPrinter):
    printmethod = "_regretcheck_text"  # so that no function prints itself

    def _print_Mul(self, expr: Expr) -> str:
        _, above, below = product = arranged(expr, keep_domain=True)
        top, bottom = ("*".join(self.parenthesize(f, PRECEDENCE["Mul"]) for f in side) for side in (above, below))
        return product.minus + top + (f"/({bottom})" if len(below) > 1 else bottom and f"/{bottom}")

    def _print_Rational(self, expr: Expr) -> str:
        return str(exact_decimal(expr) if reads_as_decimal(expr) else super()._print_Rational(expr))

    def _print_Root(self, expr: Expr) -> str:
        return f"sqrt({self._print(expr.args[0])})"

    def _print_HeldDecimal(self, expr: Expr) -> str:
        return exact_decimal(expr.args[0]) or f"({self._print(expr.args[0])})"

    def _print_HeldGamma(self, expr: Expr) -> str:
        return f"gamma({self._print(expr.args[0])})"

    def _print_HeldHarmonic(self, expr: Expr) -> str:
        return f"harmonic({self._print(expr.args[0])})"

    def _print_HeldPower(self, expr: Expr) -> str:
        base, exponent = (self.parenthesize(a, PRECEDENCE["Pow"]) for a in expr.args)
        return f"({base}**{exponent})"

    def _print_Relational(self, expr: Expr) -> str:
        return f"{self._print(expr.lhs)} {expr.rel_op.replace('==', '=')} {self._print(expr.rhs)}"

    def _print_If(self, expr: Expr) -> str:
        return f"Piecewise({', '.join(f'({self._print(value)}, {self._test(test)})' for value, test in expr.cases())})"

    def _test(self, test: Expr) -> str:
        if test.is_Integer:
            return "True" if test else "0 > 1"
        if hasattr(test, "rel_op"):
            return f" {test.rel_op} ".join(map(self._print, test.args))
        word, parts = test.as_logic()
        return {"and": " & ", "or": " | "}[word].join(f"({self._test(part)})" for part in parts)

    def _print_Dummy(self, expr: Expr) -> str:
        return str(expr.name).replace("^*", "_star")


class _Literal(_Text):
    def _print_Mul(self, expr: Expr) -> str:
        return "*".join(f"({self._print(factor)})" for factor in expr.args)

    def _print_Pow(self, expr: Expr) -> str:
        return f"({self._print(expr.base)})**({self._print(expr.exp)})"

    def _print_Add(self, expr: Expr) -> str:
        return " + ".join(f"({self._print(term)})" for term in expr.args)

    def _print_Relational(self, expr: Expr) -> str:
        if not all(isinstance(side, Expr) for side in expr.args):
            raise ValueError(f"cannot read {expr}: it compares truth values")
        return f"({self._print(expr.lhs)} {expr.rel_op} {self._print(expr.rhs)})"


@exclusive
def to_literal_text(expr: Any) -> str:
    """A formula as text with nothing rearranged, so that it is undefined exactly where the formula is."""
    return str(_Literal().doprint(expr))


@exclusive
def to_text(expr: Any) -> str:
    """A formula as text that `theory.exact.formula.parse` reads back."""
    return str(_Text().doprint(expr))
