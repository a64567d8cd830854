"""What `prove` returns."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal

Outcome = Literal["proved", "refuted", "undecided"]


@dataclass(frozen=True)
class Verdict:
    """Whether an inequality holds, and why.

    `witness` is None unless the outcome is "refuted". Then it gives every variable a value that satisfies
    the conditions, at which the inequality is defined and certified to fail.
    """

    inequality: str
    where: tuple[str, ...]
    outcome: Outcome
    steps: tuple[str, ...]
    witness: dict[str, Fraction] | None = None

    def __bool__(self) -> bool:
        """True if proved and False if refuted. "Undecided" is neither, and raises."""
        if self.outcome == "undecided":
            raise ValueError(f"{self.inequality} is undecided, so it is neither true nor false: read .outcome")
        return self.outcome == "proved"

    def __str__(self) -> str:
        where = " where " + ", ".join(self.where) if self.where else ""
        return "\n  ".join([f"{self.outcome}: {self.inequality}{where}", *self.steps])

    def as_json(self) -> dict[str, Any]:
        """The verdict as plain data. The witness's values are exact fractions in strings."""
        return {
            "inequality": self.inequality,
            "where": list(self.where),
            "outcome": self.outcome,
            "witness": None if self.witness is None else {k: str(v) for k, v in self.witness.items()},
            "steps": list(self.steps),
        }
