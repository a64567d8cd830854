"""How wide LaTeX will set something, without running it. The estimate errs on the wide side."""

import re
from collections.abc import Iterator

SCRIPT_SIZE = 0.8

_TOKEN = re.compile(r"\\[a-zA-Z]+|\\.|.", re.DOTALL)
_SPELLED_OUT = {r"\log", r"\exp", r"\max", r"\min", r"\sup", r"\sin", r"\cos", r"\tan"}
_INVISIBLE = r"\left \right \bigl \bigr \allowbreak \mathrm \mbox \texttt \ensuremath \hat \bar \' \" \` \^ \~"
_WIDTHS = {
    **dict.fromkeys(_INVISIBLE.split(), 0.0),
    **dict.fromkeys((r"\,", *"ijl.,;:!'|"), 0.32),
    **dict.fromkeys((r"\ ", *"()[]ftr"), 0.44),
    **dict.fromkeys((r"\cdot", r"\%", r"\&", r"\#", *"mw"), 0.85),
    **dict.fromkeys((r"\sqrt", r"\infty", r"\sum", r"\quad", *"MNW"), 1.0),
    **dict.fromkeys((r"\le", r"\ge", r"\leq", r"\geq", r"\to", r"\in", r"\approx", r"\times", *"+-=<>"), 1.3),
    **dict.fromkeys(_SPELLED_OUT, 1.8),
}


def _next_width(token: str, tokens: Iterator[str], in_math: bool) -> float:
    if token in ("{", "$"):
        return _group_width(tokens, "}" if token == "{" else "$", in_math or token == "$")
    if token in ("^", "_", r"\frac"):
        parts = [_next_width(next(tokens, ""), tokens, True) for _ in range(2 if token == r"\frac" else 1)]
        return SCRIPT_SIZE * max(parts) + 0.25 * (len(parts) - 1)
    if token == r"\mbox":
        return _next_width(next(tokens, ""), tokens, False)
    if token == " ":
        return 0.0 if in_math else 0.34
    return _WIDTHS.get(token, 0.78 if token.isupper() else 0.64 if len(token) > 1 else 0.53)


def _group_width(tokens: Iterator[str], end: str, in_math: bool) -> float:
    total = 0.0
    while (token := next(tokens, end)) != end:
        total += _next_width(token, tokens, in_math)
    return total


def width_of(latex: str, in_math: bool = False) -> float:
    """The width in em of running text in Computer Modern, with inline formulas."""
    return _group_width(iter(_TOKEN.findall(latex)), "", in_math)
