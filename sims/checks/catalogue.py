"""The adversaries by name."""

import functools
import os
import re
from collections import ChainMap
from pathlib import Path
from typing import Any, cast

import sims
from sims.adversaries.base import Adversary
from theory.bounds import catalogue
from theory.exact.constructor_text import read_call
from theory.exact.parameters import invalid

_NAMES = "Bernoulli Phases VarianceTrap StochasticallyConstrained AdaptiveTrap Pacer WorstCaseAdversary Losses"


def read_adversary(text: str, N: int | None = None, folder: Path = Path()) -> Adversary:
    """The adversary that text like "Bernoulli([0.4] + [0.5]*9)" names. Nothing in it is run.

    A file that it names is looked for in `folder`. With `N`, the text may use that letter.
    """

    @functools.wraps(sims.read_losses)
    def read_losses(path: object, *options: Any, **named: Any) -> Adversary:
        return sims.read_losses(folder / os.path.expanduser(path) if isinstance(path, str) else path, *options, **named)

    if N is not None and not text.lstrip().startswith("read_losses"):
        text = re.sub(r"\bN\b(?!\s*=)", str(N), text)
    named = {name: getattr(sims, name) for name in _NAMES.split()}
    found = read_call(text, ChainMap(named | {"read_losses": read_losses}, cast(Any, catalogue.constructors())))
    if not isinstance(found, Adversary):
        raise invalid("adversary", text, "an adversary, such as Bernoulli([0.4, 0.5])")
    return found
