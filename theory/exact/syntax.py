"""From typed text to Python's syntax tree, and back to the text of each part."""

import ast
import re

MOST_CHARACTERS = 4000

_SPELLINGS = str.maketrans({"^": "**", "−": "-", "·": "*", "×": "*", "≤": "<=", "≥": ">=", "≠": "!=", "∞": "oo"})
_THOUSANDS = re.compile(r"(?<![\w.])\d{1,3},\d{3}(?![\de])")


def shorten(text: str, most: int = 80) -> str:
    """Users' text, cut to fit in a one-line message."""
    return repr(text if len(text) <= most else text[: most - 3] + "...")


def syntax_tree(text: str, most_characters: int = MOST_CHARACTERS) -> tuple[ast.expr, str]:
    """Python's tree of one expression, and the source that its positions refer to."""
    if len(text) > most_characters:
        raise ValueError(f"{shorten(text)} has {len(text)} characters; the limit is {most_characters}")
    source = " ".join(text.translate(_SPELLINGS).split())
    if "#" in source or "\\" in source:
        raise ValueError(f"cannot read {shorten(text)}: write it as in Python, without # or backslashes")
    if glued := re.search(r"(?<![\w.])\d[\d.]*(?![eE][-+]?\d)[a-zA-Z]\w*", source):
        raise ValueError(f"cannot read {glued[0]!r} in {shorten(text)}: write a product with *, as in 2*x")
    try:
        # Names are read from the source, so any word of the same length can stand for the keyword.
        return ast.parse(re.sub(r"\blambda\b", "lambd_", source), mode="eval").body, source
    except (SyntaxError, ValueError) as error:
        raise ValueError(f"cannot read {shorten(text)}: {error.args[0]}") from None
    except (RecursionError, MemoryError):
        raise ValueError(f"{shorten(text)} is nested too deeply") from None


def source_of(node: ast.expr, source: str) -> str:
    """The text of one node of `syntax_tree`."""
    return source.encode()[node.col_offset : node.end_col_offset].decode()


def refuse_thousands(text: str) -> None:
    """Raise where a comma may stand inside a number."""
    if found := _THOUSANDS.search(text):
        raise ValueError(
            f"{found[0]!r} may be one number or two: write {found[0].replace(',', '')}, or put a space after the comma"
        )


def depth(node: ast.AST) -> int:
    """How deeply a formula nests. A long sum or product is one level."""
    operands = []
    while isinstance(node, ast.BinOp):
        operands.append(node.right)
        node = node.left
    children = [*operands, node] if operands else [c for c in ast.iter_child_nodes(node) if isinstance(c, ast.expr)]
    return 1 + max(map(depth, children), default=0)
