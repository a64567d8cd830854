"""The name of a symbol as LaTeX."""

import re
import unicodedata

_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi "
    "chi psi omega ell Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
)
GREEK = frozenset(_NAMES.split())


def _spelled(letter: re.Match[str]) -> str:
    """A letter outside ASCII by its name if it is Greek, and otherwise by its code point."""
    name = unicodedata.name(letter[0], "").rpartition(" ")[2].replace("LAMDA", "LAMBDA")
    name = name.title() if letter[0].isupper() else name.lower()
    return f"\\{name} " if name in GREEK else f"[{ord(letter[0]):X}]"


def _word(word: str) -> str:
    if word in GREEK:
        return "\\" + word
    if len(word) == 4 and word.endswith("hat"):
        return rf"\hat{{{_word(word[0])}}}"
    plain = re.sub(r"[^\x00-\x7f]", _spelled, re.sub(r"[^\w*]|_", r"\\_", word))
    return plain if len(set(word)) == 1 or word.isdigit() else rf"\mathrm{{{plain}}}"


def symbol_latex(name: str) -> str:
    """alpha as α, Lhat_i with its hat and index, h^* with its star, p1 with an index, and a word upright."""
    parts = re.fullmatch(r"([^\W\d_]+)(?:(?:_|(?=\d))(\w+))?(?:\^([\w*]+))?", name)
    if parts is None:
        return _word(name)
    scripts = (f"{mark}{{{_word(script)}}}" for mark, script in zip("_^", parts.groups()[1:], strict=True) if script)
    return _word(parts[1]) + "".join(scripts)
