"""A derivation's own letters, kept apart from the symbols that the user made up, in formulas and in words."""

import functools
import itertools
import re
from collections.abc import Callable, Collection, Mapping
from typing import Any

import sympy
from sympy import Expr

from theory.exact.printing.letters import symbol_latex

OF_PARAMETERS = {"scale": "s", "cap": "M"}
"""What a formula calls a parameter, where that is not its name."""


@functools.cache
def letter(name: str) -> Expr:
    """A symbol that no user's symbol equals."""
    return sympy.Dummy(name)


def free_name(name: str, users: Collection[Expr]) -> str:
    """The name, with an index if a user's symbol prints like it."""
    taken = {symbol_latex(symbol.name).replace(" ", "") for symbol in users}
    names = itertools.chain([name], (f"{name}{'' if '_' in name else '_'}{index}" for index in itertools.count()))
    return next(new for new in names if symbol_latex(new).replace(" ", "") not in taken)


def renaming(ours: Collection[Expr], users: Collection[Expr], parameters: Mapping[str, Any]) -> dict[Expr, Expr]:
    """New symbols for those of ours that share a name with a user's, unless the two mean the same parameter."""
    meanings = {OF_PARAMETERS.get(name, name): value for name, value in parameters.items()}
    found = {}
    for symbol in set(ours).difference(users):
        if (name := free_name(symbol.name, users)) != symbol.name:
            given = meanings.get(symbol.name)
            is_same = given in users and free_name(symbol.name, [given]) != symbol.name
            found[symbol] = given if is_same else sympy.Symbol(name)
    return found


def marked_parts(words: str) -> list[tuple[str, bool]]:
    """The parts of a sentence, each with whether it is a formula. Formulas stand between backticks."""
    return [(part, place % 2 == 1) for place, part in enumerate(words.split("`")) if part]


def unmarked(words: str) -> str:
    """A sentence without the backticks that mark its formulas."""
    return words.replace("`", "")


def with_names(formula: str, new_name: Callable[[str], str]) -> str:
    """The text of a formula, with each name in it replaced."""
    return re.sub(r"[^\W\d]\w*", lambda name: new_name(name[0]), formula)


def renamed_words(words: str, new: Mapping[Expr, Expr]) -> str:
    """A sentence with the new names in its formulas."""
    names = {old.name: symbol.name for old, symbol in new.items()}
    return "".join(
        f"`{with_names(part, lambda name: names.get(name, name))}`" if is_formula else part
        for part, is_formula in marked_parts(words)
    )
