"""Check a derivation: replay its moves, and put each identity and inequality through the prover.

Only the lemmas and constants that the package states are taken on trust. Anything undecided is a flaw.
"""

import functools
import importlib
import pkgutil

import sympy
from sympy import Dummy, S, Symbol, oo

import theory.bounds
from theory import N, T, delta, prove
from theory.bounds.lemmas import PARAMETERS, REGRET, Constant, Lemma
from theory.exact.balls import precision
from theory.exact.boxes import BITS, Span
from theory.exact.conditions import assumed_of, at_most, below, equal, with_values
from theory.exact.held_functions import substitute
from theory.exact.normal_form import Quotient, is_zero
from theory.exact.switches import Min

_MODULES = [importlib.import_module(m.name) for m in pkgutil.walk_packages(theory.bounds.__path__, "theory.bounds.")]
TRUSTED = {value for module in _MODULES for value in vars(module).values() if isinstance(value, Lemma | Constant)}
CONSTANTS = {constant.letter for constant in TRUSTED if isinstance(constant, Constant)}

IN_EVERY_GAME = (at_most(2, N), below(delta, 1))


class FlawError(AssertionError):
    """A step does not follow."""


def demand(holds, flaw):
    if not holds:
        raise FlawError(flaw)


@functools.cache
def outcome(claim, where):
    """The prover's word on a relation. It is asked about real numbers, which asks more than whole ones would."""
    symbols = sorted(claim.free_symbols, key=sympy.default_sort_key)
    plain = {symbol: Symbol(f"v{k}", real=True) for k, symbol in enumerate(symbols)}
    signs = [relation for relation in map(assumed_of, symbols) if relation is not None]
    conditions = [with_values(relation, plain) for relation in (*signs, *where)]
    sides = [at_most(*claim.args), at_most(*claim.args[::-1])] if claim.rel_op == "==" else [claim]
    outcomes = (prove(with_values(side, plain), conditions).outcome for side in sides)
    return next((found for found in outcomes if found != "proved"), "proved")


def cancelled(expr):
    """The formula in the exact normal form, which treats each root, logarithm and function as a variable."""
    try:
        return Quotient(expr).as_formula()
    except ArithmeticError:
        return expr


def is_root(expr):
    return any(factor.is_Pow and factor.exp == S.Half for factor in sympy.Mul.make_args(expr))


def has_equal_squares(left, right):
    """Multiplying out joins powers such as N^0.9024·N^0.0976, whose roots are too high for the normal form."""
    return cancelled(sympy.expand_mul(left**2 - right**2)) == 0


def is_identically_zero(expr, where):
    """Whether the normal form shows that, on a box that holds the region. It is much quicker than the prover.

    It splits roots and logarithms into factors, so the prover first shows their arguments positive all over the box.
    """
    symbols = expr.free_symbols
    if not all(symbol.is_nonnegative for symbol in symbols):
        return False
    highs = {r.lhs: r.rhs for r in where if r.rel_op == "<" and r.lhs.is_Symbol and r.rhs.is_number}
    spans = {symbol: (S.One if symbol == N else S.Zero, highs.get(symbol, oo)) for symbol in symbols}
    sides = [below(1, N), *(below(symbol, high) for symbol, high in highs.items())]
    powers = [power for power in expr.atoms(sympy.Pow) if not power.exp.is_Integer]
    for base in {part.args[0] for part in (*powers, *expr.atoms(sympy.log))}:
        inside = tuple(side for side in sides if side.free_symbols <= base.free_symbols)
        if not base.is_positive and outcome(below(0, base), inside) != "proved":
            return False
    for symbol in symbols - {N} - set(highs):
        # 1/u − 1 takes every positive value for 0 < u < 1, and makes exponents such as b/(b + 1) polynomials.
        if any(power.exp.has(1 / (symbol + 1)) for power in powers):
            expr, spans[symbol] = substitute(expr, {symbol: 1 / symbol - 1}), (S.Zero, S.One)
    real = {symbol: Symbol(f"v{k}", real=True) for k, symbol in enumerate(sympy.ordered(symbols))}
    with precision(BITS):
        return is_zero(substitute(expr, real), tuple(Span(real[symbol], *spans[symbol]) for symbol in real))


class Checker:
    def __init__(self, algorithm, proof):
        self.algorithm, self.proof = algorithm, proof
        self.choices = {k: v for k, v in proof.definitions.items() if k not in CONSTANTS}
        self.bound, self.facts = None, []
        self.senses, self.risk = {"pseudo", "expected", "tail"}, S.Zero
        self.certified = {}

    def opened(self, expr):
        """With the value of every letter but the constants', of which only the sign is used."""
        while expr.free_symbols & set(self.choices):
            expr = substitute(expr, self.choices)
        return expr

    def at_choices(self, relation):
        return relation.func(*map(self.opened, relation.args), evaluate=False)

    def proves(self, relation, words, *given):
        margin = relation.rhs - relation.lhs
        if relation.rel_op != "<" and (margin == 0 or cancelled(margin) == 0):
            return
        known = dict.fromkeys((*IN_EVERY_GAME, *self.proof.assumed, *given))
        if relation in map(self.at_choices, known):
            return
        claim = relation.func(S.Zero, margin, evaluate=False)
        where = tuple(r for r in known if r.free_symbols and r.free_symbols <= margin.free_symbols)
        if relation.rel_op != "<" and is_identically_zero(margin, where):
            return
        if relation.rel_op == "==" and all(map(is_root, relation.args)) and has_equal_squares(*relation.args):
            for side in relation.args:
                self.proves(at_most(0, side), words, *given)
            return
        found = outcome(claim, where)
        demand(found == "proved", f"{words}: {claim} where {where} is {found}")

    def holds(self, relation, words):
        """A relation between letters, at their values."""
        relation = self.at_choices(relation)
        if relation.rel_op == "==" or not (relation.rhs - relation.lhs).is_positive:  # as a product of letters is
            self.proves(relation, words)

    def follows(self, relate, before, after, words, *given):
        """A letter that only one side has is replaced by its value. The others stay, since that proves more."""
        defined = {k: v for k, v in self.proof.definitions.items() if k != v}
        while lone := (before.free_symbols ^ after.free_symbols) & set(defined):
            before, after = (substitute(side, {k: defined[k] for k in lone}) for side in (before, after))
        self.proves(relate(before, after), words, *given)

    def with_facts(self, expr):
        """Each quantity that a lemma bounds becomes that bound, less a slack that is not negative."""
        for left, right, slack in self.facts * 2:  # twice, since one bound may mention another's quantity
            quantity = next(term for term in sympy.Add.make_args(left) if term.is_Symbol or isinstance(term, sympy.Sum))
            expr = expr.xreplace({quantity: right - slack - (left - quantity)})
        return expr

    def inequality(self, move):
        words, after = move.line.words, move.line.formula.rhs
        given = [] if move.since is None else [move.since]
        for relation in given:
            self.holds(relation, words)
        if isinstance(self.bound, Min):
            (other,) = set(self.bound.args) - {T}
            self.follows(at_most, other, after, words, move.case)
            self.follows(at_most, T, after, words, at_most(move.case.gts, move.case.lts))
            return
        before = self.with_facts(self.bound)
        if before.has(REGRET):  # R ≤ u + v·R, which needs v < 1
            share = before.diff(REGRET)
            demand(not share.has(REGRET), f"{words}: the bound is not linear in R")
            self.proves(below(share, 1), words, *given)
            before = before.xreplace({REGRET: 0}) / (1 - share)
        slacks = [slack for _, _, slack in self.facts if before.has(slack)]
        for slack in slacks:  # the bound must fall as each slack grows, and so is largest without them
            if not (slope := cancelled(before.diff(slack))).is_negative:
                self.proves(at_most(slope, 0), words, *given)
        self.follows(at_most, before.xreplace(dict.fromkeys(slacks, 0)), after, words, *given)

    def lemma(self, lemma, at, statement):
        name = f"the lemma {lemma.name}"
        demand(statement == with_values(lemma.statement, at), f"{name} does not say that")
        demand(lemma.covers(self.algorithm), f"{name} does not cover {self.algorithm}")
        for constant in lemma.statement.free_symbols.union(*(need.free_symbols for need in lemma.needs)) & CONSTANTS:
            demand(constant in self.certified, f"{name} uses {constant.name}, which was not certified")
        for need in lemma.needs:
            self.holds(with_values(need, at), f"{name} needs {need}")
        self.senses &= set(lemma.senses)
        self.risk += substitute(lemma.fails, at)
        if lemma.premise is not None:
            self.follows(equal, self.bound, substitute(lemma.premise, at), f"the premise of {name}")
        if lemma.gives is not None:
            demand(self.senses, f"{name} is about another sense of regret")
            if "tail" in lemma.senses:
                demand(not any(self.opened(v).has(delta) for v in at.values()), f"{name} needs letters free of delta")
                self.holds(at_most(self.risk, delta), "the probability of failure")
            # The quantities of one sense say nothing of those of another.
            self.senses, self.risk, self.facts = {lemma.gives}, S.Zero, []
        if statement.lhs != REGRET:
            self.facts.append((*statement.args, Dummy("slack", nonnegative=True)))

    def constant(self, constant, part, relation):
        played = self.algorithm.composition
        own = getattr(played, "regularizer", None) or played.law
        at = self.proof.setting.at
        is_own = part == own or (hasattr(own, "formula") and cancelled(at(part.formula) - at(own.formula)) == 0)
        demand(is_own, f"{constant.words} is that of {part}, not of {own}")
        if relation.lhs == constant.letter:
            self.certified[constant.letter] = relation.lhs if relation.lhs in self.proof.enclosures else relation.rhs

    def move(self, move):
        words, relation, kind, _ = move.line
        if kind == "cited":
            demand(move.cites in TRUSTED, f"{words}: it cites nothing that the package states")
            check = self.lemma if isinstance(move.cites, Lemma) else self.constant
            check(move.cites, move.at, relation)
        elif relation.lhs in CONSTANTS:
            demand(relation.lhs in self.certified, f"{words}: {relation.lhs.name} was not certified")
            self.proves(at_most(self.certified[relation.lhs], relation.rhs), words)
            self.certified[relation.lhs] = relation.rhs
        elif relation.lhs != REGRET:
            demand(self.proof.definitions.get(relation.lhs) == relation.rhs, f"{words}: that is not its value")
            if move.minimises is not None:
                slope = substitute(move.minimises.diff(relation.lhs), {relation.lhs: relation.rhs})
                if not any(is_identically_zero(form, IN_EVERY_GAME) for form in (slope, self.opened(slope))):
                    self.proves(equal(self.proof.known(slope), 0), words)
        else:
            demand(self.bound is not None, f"{words}: no bound on R comes before it")
            if kind == "identity":
                self.follows(equal, self.bound, relation.rhs, words)
            else:
                self.inequality(move)
        if relation.lhs == REGRET:
            self.bound = relation.rhs

    def letters(self):
        """Each letter has the sign that the steps assumed, and each parameter's is the algorithm's own value."""
        for symbol in self.choices:
            # N, T, a user's symbols and the quantities that lemmas bound are no such letters.
            demand(symbol.is_Dummy and symbol.is_nonnegative, f"{symbol.name} is not the theorem's to choose")
            self.holds(assumed_of(symbol), f"the sign of {symbol.name}")
        for symbol in CONSTANTS & set(self.proof.definitions):
            demand(self.certified.get(symbol) == self.proof.definitions[symbol], f"{symbol.name} was not certified")
        parameters = self.algorithm.composition.arguments | self.algorithm.arguments
        for name, symbol in PARAMETERS.items():
            if symbol in self.choices and name in parameters:
                self.proves(equal(parameters[name], self.proof.known(symbol)), f"the algorithm's {name}")
        allowed = self.algorithm.free_symbols | self.proof.setting.free_symbols | set(self.proof.enclosures)
        left = self.proof.known(self.bound).free_symbols - allowed - {N, T, delta}
        demand(not left, f"the bound is left with the letters {left}")


def check(algorithm, proof, regret):
    """Raise FlawError unless the derivation gives its last bound, for this algorithm and this sense of regret."""
    checker = Checker(algorithm, proof)
    for move in proof.moves:
        checker.move(move)
    checker.letters()
    demand(regret in checker.senses, f"the lemmas do not bound the {regret} regret")
    if regret == "tail":
        checker.holds(at_most(checker.risk, delta), "the probability of failure")
