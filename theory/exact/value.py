"""A number that carries its evidence."""

import math
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any, Literal, Self

import sympy
from sympy import Expr

from theory.exact.balls import Enclosure, End, enclose, exclusive
from theory.exact.parameters import digit_count
from theory.exact.printing import Names, Rounding, number_text, to_latex, to_text

Evidence = Literal["exact", "certified", "undecided"]

EXACT_DIGITS = 30


@dataclass(frozen=True, repr=False)
class Value:
    """A quantity with what is known of it.

    `lower` and `upper` always enclose the truth; a value with free symbols has neither. `evidence` is
    "exact" (`expr` is a closed form), "certified" (the enclosure is as narrow as asked, or the value is
    proved infinite) or "undecided" (the enclosure is true but wide). Where there is no closed form,
    `at_most` is a closed-form upper bound if one is known. `rounding` says which way it prints.
    `conditions` are the relations on symbolic parameters under which `expr` or `at_most` holds. `remark` says why
    a value is undecided, where that is not for want of work.
    """

    expr: Expr | None
    lower: End | None
    upper: End | None
    evidence: Evidence
    at_most: Expr | None = None
    rounding: Rounding = "nearest"
    conditions: tuple[Expr, ...] = ()
    remark: str = field(default="", kw_only=True)

    @classmethod
    def exact(cls, expr: Expr, digits: int = EXACT_DIGITS, **fields: Any) -> Self:
        """The value of a closed form."""
        if expr.free_symbols or fields.get("conditions"):
            return cls(expr, None, None, "exact", **fields)
        ends = enclose(expr, max(digits, EXACT_DIGITS))
        if expr in (sympy.oo, -sympy.oo):
            return cls(expr, *ends, "certified", **fields)
        return cls(expr, *ends, "exact" if _is_narrow(ends, digits) else "undecided", **fields)

    @classmethod
    def enclosed(cls, ends: Enclosure, digits: int, **fields: Any) -> Self:
        """A value known by its enclosure alone: certified if that has the digits asked for."""
        return cls(None, *ends, "certified" if _is_narrow(ends, digits) else "undecided", **fields)

    @classmethod
    def unknown(cls, remark: str) -> Self:
        """A number of which nothing is known, and why."""
        return cls(None, -math.inf, math.inf, "undecided", remark=remark)

    @property
    def enclosure(self) -> Enclosure:
        """`lower` and `upper` together."""
        if self.lower is None or self.upper is None:
            raise ValueError(f"{self} is not a number: give its symbols values")
        return Enclosure(self.lower, self.upper)

    @property
    def is_infinite(self) -> bool:
        """Whether the value is proved infinite."""
        return isinstance(self.lower, float) and self.lower == self.upper

    @property
    def _is_beyond_floats(self) -> bool:
        return not self.is_infinite and self.enclosure.size > sys.float_info.max

    def __float__(self) -> float:
        lower, upper = self.enclosure
        if self.evidence == "undecided":
            raise ValueError(f"the value is {self}; use .lower and .upper")
        if self._is_beyond_floats:
            raise ValueError(f"{self} is too large for a float; use .text(), .lower and .upper")
        if self.rounding == "nearest" or self.is_infinite:
            return 0.0 if lower < 0 < upper else float((lower + upper) / 2)
        end, outward = (upper, math.inf) if self.rounding == "up" else (lower, -math.inf)
        nearest = float(end)
        on_safe_side = nearest >= end if self.rounding == "up" else nearest <= end
        return nearest if on_safe_side else math.nextafter(nearest, outward)

    def text(self, digits: int = 6) -> str:
        """The value in plain text, to at most this many significant digits."""
        return self._printed(digit_count(digits), latex=False)

    def latex(self, digits: int = 4) -> str:
        """The value for LaTeX's math mode. An upper bound rounds up, a lower bound down."""
        return self._printed(digit_count(digits), latex=True)

    @exclusive
    def _printed(self, digits: int, latex: bool) -> str:
        formula = to_latex if latex else to_text
        undecided = r"\mbox{undecided}" if latex else "undecided"
        if self.lower is None:
            if self.expr is None and self.at_most is None:
                return undecided
            at_most = r"\le " if latex else "at most "
            shown = at_most + formula(self.at_most) if self.expr is None else formula(self.expr)
            if latex or not self.conditions:
                return shown + conditions_latex(self.conditions)
            return f"{shown} if {' and '.join(map(to_text, self.conditions))}"
        if self.remark and not latex:
            return f"undecided: {self.remark}"
        lower, upper = self.enclosure
        if self.evidence == "undecided":
            ends = f"{number_text(lower, digits, 'down', latex)}, {number_text(upper, digits, 'up', latex)}"
            return undecided + (rf" \in [{ends}]" if latex else f" in [{ends}]")
        if self.expr is not None and digits > EXACT_DIGITS - 10:
            lower, upper = enclose(self.expr, digits + 10)
        if self.rounding != "nearest":
            return number_text(upper if self.rounding == "up" else lower, digits, self.rounding, latex)
        if lower <= 0 <= upper:
            radius = number_text(Enclosure(lower, upper).size, 1, "up", latex)
            return "0" if lower == upper else rf"0 \pm {radius}" if latex else f"0 +- {radius}"
        # Digits that the enclosure does not fix are never printed.
        while digits > 1 and not Enclosure(lower, upper).has_digits(digits):
            digits -= 1
        return number_text(lower if self.is_infinite else (lower + upper) / 2, digits, "nearest", latex)

    def rounded(self, rounding: Rounding) -> Self:
        """The same value, printing in another direction."""
        return replace(self, rounding=rounding)

    def as_json(self) -> dict[str, Any]:
        """The value for JSON. The ends are decimal strings, rounded outward."""
        decided = self.lower is not None and self.evidence != "undecided" and not self.is_infinite
        return {
            "value": float(self) if decided and not self._is_beyond_floats else None,
            "lower": None if self.lower is None else number_text(self.lower, 40, "down"),
            "upper": None if self.upper is None else number_text(self.upper, 40, "up"),
            "evidence": self.evidence,
            "expr": None if self.expr is None else to_text(self.expr),
            "conditions": list(map(to_text, self.conditions)),
            **({"remark": self.remark} if self.remark else {}),
            "at_most": None if self.at_most is None else to_text(self.at_most),
        }

    def __str__(self) -> str:
        return self.text()

    def __format__(self, specification: str) -> str:
        if specification:
            raise ValueError("a format would round a bound either way: use .text(digits) or .latex(digits)")
        return str(self)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.text(12)}, {self.evidence}>"

    def _repr_latex_(self) -> str:
        return f"${self.latex(6)}$"


@dataclass(frozen=True, repr=False)
class Supremum(Value):
    """A least upper bound. `at` is where it is attained, or the end where it is approached.

    `attained` is None where that could not be decided; a limit from one side at a finite point counts as attained.
    A decimal `at` shows only certified digits. Where several peaks have the same height to all the digits of the
    value, it is one of them.
    """

    attained: bool | None = None
    at: Expr | None = None

    def as_json(self) -> dict[str, Any]:
        at = None if self.at is None else to_text(self.at)
        return super().as_json() | {"attained": self.attained, "at": at}


def conditions_latex(conditions: Sequence[Expr], symbols: Names | None = None) -> str:
    """What follows a formula that holds only under conditions."""
    stated = r"\ \mbox{and }".join(to_latex(condition, symbols) for condition in conditions)
    return stated and r"\ \mbox{if }" + stated


def _is_narrow(ends: Enclosure, digits: int) -> bool:
    """A value that may be zero has no significant digits, so there the width is absolute."""
    tiny = Fraction(1, 10 ** max(digits, EXACT_DIGITS))
    return ends.has_digits(digits) or -tiny <= ends.lower <= 0 <= ends.upper <= tiny
