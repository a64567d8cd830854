"""A claim, the steps of its check, and the verdict that follows from them."""

import functools
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

from theory.claims.enumeration import BITS
from theory.exact.balls import precision
from theory.exact.letters import unmarked

Ruling = Literal["holds", "fails", "undecided"]
Role = Literal["support", "counterexample", "beside"]

DERIVATION = "derivation"
SIMULATION = "simulation"


class Kind(NamedTuple):
    """A reading of a finding: the verdict that it presumes, and what it means."""

    verdict: Ruling
    meaning: str


CONJECTURE = "disproved conjecture"

KINDS = {
    "needs a condition": Kind("fails", "It fails as printed, outside the setting evidently meant."),
    "faulty step": Kind("fails", "A step of a proof or of an exercise fails; the result that it serves stands."),
    "misprint": Kind("fails", "It fails because of a lost or wrong symbol, in the text or in our copy of it."),
    CONJECTURE: Kind("fails", "The text poses it as an open question, so its fall is no defect of the text."),
    "incomplete proof": Kind("holds", "The statement holds, but the printed argument does not reach it."),
    "loose": Kind("holds", "It holds, and a sharper statement is at hand."),
    "notation": Kind("holds", "It holds; our copy has a slip of notation in it or in its proof."),
    "asymptotic": Kind("holds", "It holds for many arms, as it is meant, and not for every number of arms."),
    "correct": Kind("holds", "We found nothing to correct, in the setting stated here."),
    "doubtful copy": Kind("undecided", "Our copy is wrong, but text extraction could explain that."),
    "unproved": Kind("undecided", "It is neither proved nor shown to fail."),
    "needs a simulation": Kind("undecided", "Only a simulation can decide it."),
    "not checkable": Kind("undecided", "A definition, a remark, or a result whose proof is not in the text."),
}


class Proviso(NamedTuple):
    """A condition or correction that a claim is read with, and the id of the claim that records it."""

    words: str
    id: str


class Computation(NamedTuple):
    """One computation and whether it came out as stated. A step `beside` a claim does not decide it."""

    confirmed: bool
    method: str
    text: str
    numbers: tuple[float, ...] = ()
    role: Role = "support"

    def __str__(self) -> str:
        return f"{self.text} ({self.method}{'' if self.confirmed else ': NOT CONFIRMED'})"


@dataclass(frozen=True)
class Finding:
    """What a claim's check found. Formulas in `statement`, `correction` and the steps are in backticks.

    `verdict` follows from the steps alone, and is about the statement as read with the provisos in `given`.
    No machine ties the steps to the statement, so "holds" means only that its supporting algebra was checked;
    `verdict_text` says so. `kind` is our reading, and `assumed` names the unchecked parts of the argument.
    `same_defect_as` is the id of the claim at which this failure's cause is counted.
    """

    id: str
    kind: str
    statement: str
    correction: str
    assumed: str
    steps: tuple[Computation, ...]
    given: tuple[Proviso, ...] = ()
    same_defect_as: str = ""
    credit: str = ""

    @property
    def verdict(self) -> Ruling:
        """A step that is not confirmed decides nothing: a broken proof is no counterexample."""
        deciding = [step for step in self.steps if step.role != "beside"]
        if not deciding or not all(step.confirmed for step in deciding):
            return "undecided"
        return "fails" if any(step.role == "counterexample" for step in deciding) else "holds"

    @property
    def is_simulated(self) -> bool:
        """Whether the verdict rests on a simulation."""
        return self.verdict != "undecided" and self._rests_on(SIMULATION)

    def _rests_on(self, method: str) -> bool:
        return any(step.method == method and step.role != "beside" for step in self.steps)

    @property
    def verdict_text(self) -> str:
        """The verdict as it is displayed, with what it does and does not mean."""
        if self.verdict == "undecided":
            return "undecided"
        if self.is_simulated:
            return f"{self.verdict} in the games simulated, which is no proof"
        if self.verdict == "holds":
            holds = " ".join(["holds", ", ".join(proviso.words for proviso in self.given)]).strip()
            return f"{holds}; only its supporting algebra was checked"
        if self.same_defect_as:
            return f"fails for the same reason as {self.same_defect_as}"
        return "fails by a derivation that no machine checked" if self._rests_on(DERIVATION) else "fails"

    @property
    def is_defect(self) -> bool:
        """Whether it adds one to the count of the texts' defects."""
        return self.verdict == "fails" and not self.same_defect_as and self.kind != CONJECTURE

    @property
    def printed(self) -> str:
        """The statement as printed, in our words."""
        return unmarked(self.statement)

    @property
    def corrected(self) -> str:
        """The corrected or sharper statement, or "" if there is nothing to add."""
        return unmarked(self.correction)

    @property
    def basis(self) -> str:
        """What the verdict rests on."""
        if self.verdict == "undecided":
            return "not decided by machine"
        if self.is_simulated:
            return "simulation, not a proof"
        if self.verdict == "holds":
            return "supporting algebra"
        return "a derivation" if self._rests_on(DERIVATION) else "certified counterexample"

    @property
    def reasons(self) -> list[tuple[str, str]]:
        """The evidence under its headings."""
        parts = [
            (self.basis.capitalize(), "; ".join(str(step) for step in self.steps if step.role != "beside")),
            ("Also checked", "; ".join(str(step) for step in self.steps if step.role == "beside")),
            ("Not checked by machine", self.assumed),
        ]
        return [(heading, text + ".") for heading, text in parts if text]

    @property
    def entries(self) -> list[tuple[str, str]]:
        """The statement, any correction and the evidence, under their headings."""
        reading = "; ".join(f"{proviso.words} (see {proviso.id})" for proviso in self.given)
        parts = [
            ("Printed", self.statement),
            ("Read", reading and f"{reading}."),
            ("Correction" if self.verdict == "fails" else "Remark", self.correction),
            ("Credit", self.credit),
            *self.reasons,
        ]
        return [(heading, text) for heading, text in parts if text]

    @property
    def evidence(self) -> str:
        """What was computed, and what was not."""
        return unmarked(" ".join(f"{heading}: {text}" for heading, text in self.reasons))

    def as_json(self) -> dict[str, Any]:
        """The finding as plain data."""
        verdict = ("id", "verdict", "verdict_text", "kind", "is_defect", "same_defect_as")
        names = (*verdict, "printed", "corrected", "credit", "basis", "evidence")
        steps = [step._replace(text=unmarked(step.text))._asdict() for step in self.steps]
        return {name: getattr(self, name) for name in names} | {
            "given": [proviso._asdict() for proviso in self.given],
            "steps": [step | {"numbers": list(step["numbers"])} for step in steps],
        }

    def __repr__(self) -> str:
        return f"<{self.id}: {self.verdict_text} ({self.kind})>"

    def __str__(self) -> str:
        lines = [unmarked(f"  {heading}: {text}") for heading, text in self.entries]
        return "\n".join([f"{self.id}: {self.verdict_text} ({self.kind})", *lines])


Check = Callable[[], Iterable[Computation]]


@dataclass(frozen=True)
class Claim:
    """A statement of a paper, with its check."""

    id: str
    kind: str
    statement: str
    correction: str = ""
    assumed: str = ""
    check: Check = tuple
    given: tuple[Proviso, ...] = ()
    same_defect_as: str = ""
    credit: str = ""

    def __call__(self, check: Check) -> "Claim":
        """As a decorator: the claim with this check."""
        return replace(self, check=check)

    @functools.cached_property
    def finding(self) -> Finding:
        """The result of the check, which runs once however many claims rest on it."""
        with precision(BITS):
            steps = tuple(self.check())
        texts = self.id, self.kind, self.statement, self.correction, self.assumed
        return Finding(*texts, steps, self.given, self.same_defect_as, self.credit)
