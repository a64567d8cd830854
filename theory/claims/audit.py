"""Run the checks."""

from collections.abc import Iterable

from theory.claims import (
    alt_adversary,
    alt_framework,
    alt_hazards,
    alt_maxima,
    alt_perturbation,
    alt_resampling,
    alt_table,
    alt_tsallis,
    alt_tuning,
    ls_chapter,
    ls_exercises,
    ls_exp3p,
    ls_notes,
)
from theory.claims.findings import Claim, Finding
from theory.exact.balls import exclusive
from theory.exact.parameters import invalid, suggestion

_SECTIONS = (
    alt_framework,
    alt_adversary,
    alt_tsallis,
    alt_tuning,
    alt_perturbation,
    alt_resampling,
    alt_table,
    alt_maxima,
    alt_hazards,
    ls_chapter,
    ls_notes,
    ls_exp3p,
    ls_exercises,
)
_FOUND = [value for section in _SECTIONS for value in vars(section).values() if isinstance(value, Claim)]
CLAIMS = {claim.id: claim for claim in sorted(_FOUND, key=lambda claim: claim.id)}


def _selected(ids: str | Iterable[str] | None) -> list[Claim]:
    if ids is None:
        return list(CLAIMS.values())
    if not isinstance(ids, Iterable):
        raise invalid("ids", ids, 'ids of claims, such as ["alt.thm-4.2"]')
    chosen = set()
    for wanted in [ids] if isinstance(ids, str) else ids:
        matches = {wanted} if wanted in CLAIMS else {id for id in CLAIMS if id.startswith(f"{wanted}.")}
        if not matches:
            raise ValueError(f"no claim has the id {wanted!r}; {suggestion(str(wanted), CLAIMS)}")
        chosen |= matches
    return [claim for id, claim in CLAIMS.items() if id in chosen]


@exclusive
def audit(ids: str | Iterable[str] | None = None) -> list[Finding]:
    """Check both papers' claims, or those with these ids. "alt.table-1" stands for every id under it.

    A claim that only a simulation can decide is "undecided" here; `sims.audit` decides it.
    Sources: Abernethy, Lee and Tewari, "Fighting Bandits with a New Kind of Smoothness" ("alt"), and
    Lattimore and Szepesvári, "Bandit Algorithms", a draft of chapter 12 ("ls").

    >>> audit("ls.lemma-12.4")
    [<ls.lemma-12.4: holds; only its supporting algebra was checked (correct)>]
    """
    return [claim.finding for claim in _selected(ids)]
