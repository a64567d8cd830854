"""Read an inequality and its conditions."""

import ast
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import sympy
from sympy import Expr, oo

from theory.exact.formula import SIGNS, Requirement, parse, parse_comparisons
from theory.exact.parameters import exact, invalid
from theory.exact.printing import to_text
from theory.exact.printing.letters import GREEK
from theory.exact.printing.text import to_literal_text
from theory.exact.syntax import shorten, syntax_tree
from theory.prover.clauses import Conditions, clauses, refuse_several_lines
from theory.second_opinion.statements import Trial

MOST_VARIABLES = 12
MOST_CONDITIONS = 40

_NEEDS = {"<": "positive", ">": "positive", "<=": "nonnegative", ">=": "nonnegative", "==": "zero", "!=": "nonzero"}
_ASSUMPTIONS = {"positive": "> 0", "negative": "< 0", "nonnegative": ">= 0", "nonpositive": "<= 0"}


class Relation(NamedTuple):
    """The sign of `expr` is one of `signs`. It makes sense where the requirements hold."""

    expr: Expr
    signs: frozenset[int]
    requirements: tuple[Requirement, ...] = ()
    sides: tuple[Expr, ...] = ()
    text: str = ""


@dataclass(frozen=True)
class Statement:
    """Every one of `claims` holds wherever all `conditions` do and the `integers` are whole.

    `trial` is the same statement as the second opinion reads it.
    """

    inequality: str
    where: tuple[str, ...]
    claims: tuple[Relation, ...]
    conditions: tuple[Relation, ...]
    variables: tuple[Expr, ...]
    integers: tuple[Expr, ...]
    trial: Trial


class _Reader:
    def __init__(self) -> None:
        self.symbols: dict[str, Expr] = {}
        self.originals: dict[str, Expr] = {}
        self.shown: dict[str, str] = {}  # the text of a sympy relation, as a person would write it
        self.assumed: list[str] = []

    def invent(self, name: str) -> Expr:
        return self.symbols.setdefault(name, sympy.Symbol(name, real=True))

    def text_of(self, given: Any, name: str) -> str:
        """Text as it is; a sympy relation as text, noting what its symbols assume."""
        if isinstance(given, str):
            return given.strip()
        if isinstance(given, bool | sympy.logic.boolalg.BooleanAtom):
            raise ValueError(f"{name} was evaluated to {given} before it arrived: pass it as text")
        if not isinstance(given, sympy.Rel):
            raise invalid(name, given, "text or a sympy relation")
        for symbol in sorted(given.free_symbols, key=str):
            self.adopt(symbol)
        for constant in given.atoms(sympy.NumberSymbol, type(sympy.zoo), type(sympy.I)):
            if constant not in (sympy.pi, sympy.E, sympy.EulerGamma):
                raise ValueError(f"{name} cannot use {constant}")
        if unknown := given.atoms(sympy.core.function.AppliedUndef, sympy.Wild):  # their text may name something else
            raise ValueError(f"{name} cannot use {min(map(str, unknown))}")
        decimals = {number: exact(number, name) for number in given.atoms(sympy.Float)}
        with sympy.evaluate(False):  # x/x must reach the reader as it is, with its domain
            sides = [side.xreplace(decimals) for side in given.args]
        exactly = given.func(*sides, evaluate=False)
        text = to_literal_text(exactly)[1:-1]
        self.shown[text] = f" {given.rel_op} ".join(map(to_text, sides))
        return text

    def adopt(self, symbol: Expr) -> None:
        name = symbol.name
        if not name.isidentifier() or name in ("E", "pi", "EulerGamma", "oo"):
            raise ValueError(f"a symbol cannot be called {shorten(name)}")
        if name in self.originals:
            if self.originals[name] != symbol:
                raise ValueError(f"two different symbols are called {name}")
            return
        self.originals[name] = symbol
        self.invent(name)
        kept = [key for key in _ASSUMPTIONS if symbol.assumptions0.get(key)][:1]
        self.assumed += [f"{name} {_ASSUMPTIONS[key]}" for key in kept]
        self.assumed += [f"{name} integer"] if symbol.is_integer else []
        plain = sympy.Symbol(name, real=True, integer=symbol.is_integer or None, **dict.fromkeys(kept, True))
        if not symbol.assumptions0.items() <= plain.assumptions0.items():
            raise ValueError(f"{name} may assume only a sign and being an integer; put the rest in `where`")

    def links(self, text: str) -> list[Relation]:
        _check_domains_are_recorded(text)
        links, requirements = parse_comparisons(text, self.symbols, self.invent)
        found = []
        for left, rel_op, right in links:
            larger, smaller = (right, left) if "<" in rel_op else (left, right)
            if larger == -oo or smaller == oo or (rel_op in ("==", "!=") and oo in (larger, -smaller)):
                raise ValueError(f"no real numbers satisfy {shorten(text)}, or it compares infinities")
            difference = sympy.S.One if larger == oo or smaller == -oo else larger - smaller
            shown = f"{to_text(left)} {rel_op.replace('==', '=')} {to_text(right)}"
            found.append(Relation(difference, SIGNS[_NEEDS[rel_op]], requirements, (left, right), shown))
        return found

    def claims(self, text: str) -> list[Relation]:
        found = self.links(text)
        if any(claim.signs in (SIGNS["zero"], SIGNS["nonzero"]) for claim in found):
            raise ValueError(f"{shorten(text)} is not a comparison with <, <=, > or >=")
        return found

    def conditions(self, text: str) -> list[Relation]:
        found = self.links(text)
        is_constant = any(not any(side.free_symbols for side in link.sides) for link in found)
        if is_constant and set(re.findall(r"\b(?:e|E|pi|π)\b", text)) - set(self.symbols):
            raise ValueError(
                f"the condition {shorten(text)} has no variable: e, E and pi are constants, "
                "so give your variable another name"
            )
        return found

    def declared(self, name: str) -> Expr:
        symbol = parse(name, self.symbols, self.invent).expr
        if not symbol.is_Symbol:
            raise ValueError(f"{name} is a constant, so it cannot be declared; choose another name")
        return symbol


def _check_domains_are_recorded(text: str) -> None:
    """Refuse the few constructions whose domain the formula reader does not record."""
    for node in ast.walk(syntax_tree(text)[0]):
        match node:
            case ast.Call(func=ast.Name(id="Piecewise"), args=[*_, ast.Tuple(elts=[_, last])]):
                if not isinstance(last, ast.Constant):
                    raise ValueError(f"in {shorten(text)}, the last condition of Piecewise must be True")
            case ast.Call(func=ast.Name(id="LambertW" | "GammaTail" | "StudentTail" as name)):
                raise ValueError(f"in {shorten(text)}, the prover cannot use {name}")


def _refuse_doubtful_names(names: list[str], claim: str, said: Conditions) -> None:
    """Every name is a variable, but some are more likely a function, or a product without its sign."""
    conditions = ", ".join([*said.comparisons, *said.declared])
    for name in names:
        others = "|".join(re.escape(other) for other in names if other != name) or "(?!)"
        is_free = not re.search(rf"(?<!\w){re.escape(name)}(?!\w)", conditions)
        if re.search(rf"(?<!\w){re.escape(name)}\s*\(", f"{claim}, {conditions}"):
            raise ValueError(f"{name} is both a variable and a function here: write a product with *, or rename it")
        if is_free and re.fullmatch(rf"(?:{others}){{2,}}|(?:log|ln|sqrt|exp|sin|cos)(?:\d+|{others})", name):
            raise ValueError(f'{name} would be one variable: write * and brackets, or add the condition "{name} real"')


def read_statement(inequality: Any, where: Any) -> Statement:
    """The statement that a user means. Raises ValueError if it cannot be read."""
    reader = _Reader()
    text = reader.text_of(inequality, "the inequality")
    given = [] if where is None else list(where) if isinstance(where, list | tuple) else [where]
    parts: Iterable[Any] = (p for c in given for p in (c.args if isinstance(c, sympy.And) else [c]))
    texts = [clause for part in parts for clause in clauses(reader.text_of(part, "a condition"))]
    texts = list(dict.fromkeys(texts + reader.assumed))
    if len(texts) > MOST_CONDITIONS:
        raise ValueError(f"there are {len(texts)} conditions; the limit is {MOST_CONDITIONS}")
    said = Conditions()
    for clause in texts:
        said.add(clause)
    refuse_several_lines(text)
    claims = reader.claims(text)
    conditions = [link for comparison in said.comparisons for link in reader.conditions(comparison)]
    for name in said.declared:
        # As in "n >= 0, an integer" or "m, n > 0, both integers".
        if name not in reader.symbols and re.fullmatch("[A-Za-z]{2,}", name) and name not in GREEK:
            raise ValueError(f'{name} is declared, and used nowhere: name the variables, as in "n integer"')
    declared = {name: reader.declared(name) for name in said.declared}
    conditions += [link for comparison in said.signs for link in reader.conditions(comparison)]
    if len(reader.symbols) > MOST_VARIABLES:
        raise ValueError(f"there are {len(reader.symbols)} variables; the limit is {MOST_VARIABLES}")
    names = sorted(reader.symbols)
    _refuse_doubtful_names(names, text, said)
    variables = tuple(reader.symbols[name] for name in names)
    integers = tuple(declared[name] for name in names if name in said.integers)
    trial = Trial(text, said.comparisons + said.signs, names, said.integers)
    inequality, *shown = (reader.shown.get(typed, typed) for typed in (text, *texts))
    return Statement(inequality, tuple(shown), tuple(claims), tuple(conditions), variables, integers, trial)
