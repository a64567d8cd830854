"""A derivation's own letters, kept apart from the symbols that the user made up."""

import functools
import re
from collections.abc import Collection, Mapping
from typing import Any

import sympy
from sympy import Expr

OF_PARAMETERS = {"scale": "s", "cap": "M"}
"""What a formula calls a parameter, where that is not its name."""


@functools.cache
def letter(name: str) -> Expr:
    """A symbol that no user's symbol equals."""
    return sympy.Dummy(name)


def free_name(name: str, users: Collection[Expr]) -> str:
    """The name, with an index if a user's symbol has it."""
    return free_name(name + "_0", users) if any(symbol.name == name for symbol in users) else name


def renaming(ours: Collection[Expr], users: Collection[Expr], parameters: Mapping[str, Any]) -> dict[Expr, Expr]:
    """New symbols for those of ours that share a name with a user's, unless the two mean the same parameter."""
    meanings = {OF_PARAMETERS.get(name, name): value for name, value in parameters.items()}
    found = {}
    for symbol in set(ours).difference(users):
        if (name := free_name(symbol.name, users)) != symbol.name:
            given = meanings.get(symbol.name)
            found[symbol] = given if getattr(given, "name", None) == symbol.name else sympy.Symbol(name)
    return found


def renamed_words(words: str, new: Mapping[Expr, Expr]) -> str:
    """A sentence with the new names. The word "a" is left alone."""
    names = {old.name: symbol.name for old, symbol in new.items() if old.name != "a"}
    return re.sub(r"(?<![\w'])\w+", lambda word: names.get(word[0], word[0]), words)
