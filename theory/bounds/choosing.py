"""From an algorithm and a game to a guarantee: choose the theorem, and apply it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, cast

import sympy
from sympy import Expr

from theory.bounds.algorithms.base import Algorithm, Theorem
from theory.bounds.derivation import Derivation, NotApplicableError, OtherKindError, Reason, reason_text
from theory.bounds.guarantee import Guarantee, free_constant_remark
from theory.bounds.lemmas import FIXED_LOSSES, PSEUDO_REGRET, L
from theory.bounds.references import credit
from theory.bounds.setting import REGRETS, Regret, Setting
from theory.bounds.steps import Line, with_distinct_letters
from theory.exact import symbols
from theory.exact.conditions import assumed_of, at_most, own_symbols, worth_stating
from theory.exact.deadline import timed
from theory.exact.parameters import Parameter, choice, exact, flag, invalid, suggestion
from theory.exact.symbols import N, T
from theory.exact.value import Value
from theory.smoothing.tuning import float_function, minimize, short_rational


def _as_algorithm(algorithm: object, setting: Setting) -> Algorithm:
    if not isinstance(algorithm, Algorithm):
        raise invalid(
            "algorithm", algorithm, "a built-in algorithm, such as Exp3() or FTPL(law) (a Policy takes `conjecture`)"
        )
    algorithm.subs(setting.values)  # a parameter in N or T may be senseless at these numbers
    if setting.delta is None and symbols.delta in algorithm.free_symbols:
        raise ValueError(f"{algorithm} mentions delta, so delta must be given")
    return algorithm


def _sense(regret: str | None, delta: Parameter | None) -> tuple[Regret, Parameter | None]:
    """The sense of regret, and delta, which is a symbol in a tail bound that is given none."""
    sense = ("pseudo" if delta is None else "tail") if regret is None else choice(regret, "regret", REGRETS)
    return cast(Regret, sense), symbols.delta if sense == "tail" and delta is None else delta


def _covers(theorem: Theorem, regret: Regret, oblivious: bool) -> bool:
    """Pseudo-regret is at most expected regret, and equals it on each fixed loss sequence."""
    implied = {
        "pseudo": ("pseudo", "expected") if oblivious else ("pseudo",),
        "expected": ("pseudo", "expected"),
    }
    return regret in implied.get(theorem.regret, ("tail",))


def _with_best_shape(theorem: Theorem, algorithm: Algorithm, setting: Setting) -> Algorithm:
    shape = algorithm.open_shape()
    if shape is None:
        return algorithm
    unknown = sympy.Dummy("shape", positive=True)
    trial = Derivation(setting)
    theorem.derive(shape.with_shape(unknown), trial)
    cost = setting.at(trial.known(trial.bound))
    if cost.free_symbols != {unknown}:
        # Where T is only a factor, as in a tuned bound, the best shape does not depend on it.
        cost = sympy.factor_terms(cost).as_independent(*setting.T.free_symbols, as_Add=False)[0]
    if cost.free_symbols != {unknown}:
        return shape.with_shape(shape.default)
    at, high = float_function(cost, unknown), math.log(shape.high)
    best = minimize(lambda v: at(math.exp(v)), math.log(shape.low), high)
    if best == high and shape.beyond_high is not None:
        return shape.beyond_high
    return shape.with_shape(short_rational(math.exp(best)))


def derived(theorem: Theorem, algorithm: Algorithm, setting: Setting, regret: Regret) -> tuple[Algorithm, Derivation]:
    """The algorithm filled in, and the theorem's derivation of a bound on that sense of regret."""
    algorithm.check_parts(theorem)
    proof = Derivation(setting)
    users = algorithm.free_symbols | setting.free_symbols
    for condition in worth_stating([*algorithm.demands(), *setting.demands()], users - setting.names):
        proof.require(condition)
    filled = theorem.derive(_with_best_shape(theorem, algorithm, setting), proof)
    if (theorem.regret, regret) == ("pseudo", "expected"):
        proof.conditions.append(Line("The losses are fixed before the game starts"))
        proof.cite(FIXED_LOSSES, proof.bound)
    elif theorem.regret != regret:
        proof.cite(PSEUDO_REGRET, proof.bound)
    return filled, proof


def _apply(theorem: Theorem, algorithm: Algorithm, setting: Setting, regret: Regret) -> Guarantee:
    filled, proof = derived(theorem, algorithm, setting, regret)
    value = proof.value()
    if value.lower is None:
        value = replace(value, conditions=proof.open_conditions())
    if proof.best_loss is not None:
        words = "one fixed arm's total loss `L` is limited, whatever the learner does"
        proof.conditions.append(Line(words, at_most(L, proof.best_loss)))
    conditions = list(dict.fromkeys(proof.conditions))
    users = algorithm.free_symbols | setting.free_symbols
    lines = with_distinct_letters(conditions, [move.line for move in proof.moves], users, algorithm.arguments)
    return Guarantee(
        algorithm=filled.subs(proof.ends("upper")).subs(setting.values),
        regret=regret,
        expr=proof.formula(),
        value=value,
        game=replace(setting, best_loss=proof.best_loss),
        theorem=theorem.id,
        credit=proof.credit or theorem.credit,
        oblivious=any(move.cites is FIXED_LOSSES for move in proof.moves),
        condition_lines=_with_free_constants(lines[0], algorithm, setting),
        step_lines=lines[1],
    )


def _with_free_constants(conditions: Sequence[Line], algorithm: Any, setting: Setting) -> tuple[Line, ...]:
    """The conditions, after a line for each symbol that the user made up."""
    own = own_symbols(getattr(algorithm, "free_symbols", set()) - setting.free_symbols)
    lines = [Line(free_constant_remark(symbol), assumed_of(symbol)) for symbol in own]
    said = [line.formula for line in lines if line.formula is not None]
    return *lines, *(line for line in conditions if line.formula not in said)


def _candidates(algorithm: Algorithm, regret: Regret, oblivious: bool, theorem: str | None) -> list[Theorem]:
    name, named = (
        type(algorithm).__name__,
        [found for found in algorithm.theorems if theorem in (None, found.id)],
    )
    if not named:
        known = dict.fromkeys(found.id for found in algorithm.theorems)
        raise NotApplicableError(f"theorem {theorem!r} is not one of {name}'s; {suggestion(str(theorem), known)}")
    if covering := [found for found in named if _covers(found, regret, oblivious)]:
        return covering
    remedy = {
        "expected": "a pseudo-regret bound covers it only with oblivious=True, and a tail bound needs delta",
        "tail": "leave out delta, or take Exp3IX or Exp3P for a bound with high probability",
        "pseudo": "give delta",
    }
    subject = f"{theorem} does not bound" if theorem else "no theorem bounds"
    raise NotApplicableError(f"{subject} the {regret} regret of {name}: {remedy[regret]}")


@timed()
def bound(
    algorithm: Algorithm,
    N: Parameter = N,
    T: Parameter = T,
    delta: Parameter | None = None,
    regret: str | None = None,
    theorem: str | None = None,
    oblivious: bool = False,
    best_loss: Parameter | None = None,
) -> Guarantee:
    """A regret guarantee for `algorithm` with N arms and T rounds; parameters left out are tuned.

    `regret` is "pseudo", "expected" or "tail": by default "tail" when `delta` is given, else "pseudo".
    `oblivious=True` limits the claim to losses fixed in advance, where a pseudo-regret bound also bounds the
    expected regret. `best_loss` limits the best arm's total loss, for the first-order bound. Without `theorem`,
    the first that applies in the order of docs/guarantees.md is taken. If none does, the ValueError says why.
    """
    if regret is None and delta is None and isinstance(algorithm, Algorithm):
        regret = next((found.regret for found in algorithm.theorems if found.id == theorem), None)
    sense, delta = _sense(regret, delta)
    setting = Setting.checked(N, T, delta, best_loss)
    algorithm = _as_algorithm(algorithm, setting)
    failures: dict[Reason, list[str]] = {}
    for candidate in _candidates(algorithm, sense, flag(oblivious, "oblivious"), theorem):
        try:
            return _apply(candidate, algorithm, setting, sense)
        except NotApplicableError as failure:
            if theorem is not None or not isinstance(failure, OtherKindError):
                failures.setdefault(failure.reasons[0], []).append(candidate.id)
    said = "; ".join(f"{' and '.join(dict.fromkeys(ids))}: {reason_text(reason)}" for reason, ids in failures.items())
    raise NotApplicableError(f"no theorem applies to {algorithm}. {said}", reasons=list(failures))


def tightest_first(found: list[Guarantee]) -> list[Guarantee]:
    """Guarantees by their values; as they are if one has symbols."""
    if any(guarantee.value.upper is None for guarantee in found):
        return found
    # Equal bounds keep their order, whatever the last digits of their enclosures.
    return sorted(found, key=lambda guarantee: float(f"{float(guarantee.value.enclosure.upper):.15g}"))


@timed()
def guarantees(
    algorithm: Algorithm,
    N: Parameter = N,
    T: Parameter = T,
    delta: Parameter | None = None,
    best_loss: Parameter | None = None,
) -> list[Guarantee]:
    """Every guarantee that applies, at numbers the tightest first. Each has its own tuning of what is left out.

    With `delta` these are the tail bounds; without it, those on pseudo-regret and on expected regret.
    """
    setting = Setting.checked(N, T, delta, best_loss)
    algorithm = _as_algorithm(algorithm, setting)

    def applicable() -> Iterator[Guarantee]:
        for theorem in algorithm.theorems:
            try:
                if (theorem.regret == "tail") == (delta is not None):
                    yield _apply(theorem, algorithm, setting, theorem.regret)
            except NotApplicableError:
                continue

    return tightest_first(list(applicable()))


@timed()
def tuned(algorithm: Algorithm, N: Parameter, T: Parameter) -> Algorithm:
    """The algorithm for this game with every parameter filled in, by the tuning that needs no delta."""
    setting = Setting.checked(N, T)
    filled = _as_algorithm(algorithm, setting).with_defaults()
    if not filled.left_out:
        return filled.subs(setting.values)
    theorem = algorithm.tuning_without_delta if len(filled.left_out) == len(filled.arguments) else None
    try:
        found = bound(algorithm.tuned_as, N, T, theorem=theorem).algorithm
        own = {name: value for name, value in filled.arguments.items() if value != filled.tuned_as.arguments[name]}
        return cast(Algorithm, found.replace(**own).subs(setting.values))
    except NotApplicableError as error:
        raise ValueError(f"give {' and '.join(filled.left_out)}: nothing tunes it, since {error}") from None


@timed()
def conjecture(
    algorithm: Any,
    formula: Parameter,
    N: Parameter = N,
    T: Parameter = T,
    regret: str | None = None,
    delta: Parameter | None = None,
    oblivious: bool = False,
) -> Guarantee:
    """A guarantee that nobody has proved, to be attacked with `sims.check`: the regret is at most `formula`.

    The formula is in N, T and delta. `algorithm` is a built-in one, tuned as by `bound` where parameters are left
    out, or a `sims.Policy`. `regret` and `oblivious` mean what they do in `bound`.
    """
    sense, delta = _sense(regret, delta)
    setting = Setting.checked(N, T, delta)
    claimed: Expr = exact(formula, "the claimed bound")
    if claimed.free_symbols - set(setting.values):
        raise invalid("the claimed bound", formula, f"a formula in {', '.join(map(str, setting.values))}")
    if isinstance(algorithm, Algorithm):
        try:
            algorithm = bound(algorithm, N, T, delta, sense).algorithm
        except ValueError:
            algorithm = tuned(algorithm.subs(setting.values), N, T)
    elif not hasattr(algorithm, "distribution"):
        raise invalid("algorithm", algorithm, "a built-in algorithm or a sims.Policy")
    value = Value.exact(exact(setting.at(claimed), "the claimed bound"), rounding="up")
    conditions = _with_free_constants((), algorithm, setting)
    unproved = credit("conjecture", "")
    return Guarantee(
        algorithm, sense, claimed, value, setting, "conjecture", unproved, flag(oblivious, "oblivious"), conditions
    )
