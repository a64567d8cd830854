"""A derivation's own letters, kept apart from the symbols that the user made up."""

import functools
import itertools
import re
from collections.abc import Collection, Mapping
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


def renamed_words(words: str, new: Mapping[Expr, Expr]) -> str:
    """A sentence with the new names. An "a" is a symbol only after a minus."""
    names = {old.name: symbol.name for old, symbol in new.items()}
    return re.sub(r"(?<=- )a\b|(?<![\w'.])(?!a\b)\w+", lambda word: names.get(word[0], word[0]), words)
