"""Turn conditions as people write them into plain chains of comparisons, and the names of whole variables."""

import re
from dataclasses import dataclass, field

from theory.exact.syntax import refuse_thousands, shorten

_NAME = r"(?!(?:positive|negative|nonnegative|nonpositive|nonzero|even|odd|and|[Ii]ntegers?|int|[Rr]eals?)\b)[^\W\d]\w*"
_NAMES = rf"(?P<names>{_NAME}(?:\s*(?:,|\band\b)\s*{_NAME})*)"
_KIND = r"(?:(?P<sign>positive|non-?negative)\s+)?(?P<kind>[Ii]nteger|int|[Rr]eal)s?"
_DECLARATIONS = [
    re.compile(rf"{_NAMES}(?:\s*[:∈]\s*|\s+(?:(?:is|are|in)\s+)?)(?:(?:an?|the)\s+)?{_KIND}"),
    re.compile(rf"{_NAMES}(?:\s*∈\s*|\s+in\s+)(?P<sign>)(?P<kind>[ZℤRℝ])"),
    re.compile(rf"{_KIND}(?:\s+|\s*\(\s*){_NAMES}\s*\)?"),
]
_BOUNDED_INTEGER = re.compile(r"integer\s+(.+)|(.+)\s+integer")
_SHARED_BOUND = re.compile(rf"({_NAME}(?:\s*,\s*{_NAME})+)(\s*(?:[<>≤≥∈]|\bin\b).*)")
_MEMBERSHIP = re.compile(rf"({_NAME})\s*(?:\bin\b|∈)\s*([\[(])([^,]+),([^,]+)([\])])")
_VARIABLE = re.compile(rf"(?<![\w.])(?!(?:e|E|pi|π|EulerGamma|oo|inf|in)\b){_NAME}\b(?!\s*\()")
_OPEN_END = re.compile(rf"(?:(?P<way>[<>≤≥])=?\s*|\b{_KIND}\s+)(?P<name>{_VARIABLE.pattern})$")
_OPEN_START = re.compile(rf"{_NAMES}\s*(?P<rest>(?:[<>≤≥∈:≠]|!=|\b[^\W\d]).*)")
_SIGN = re.compile(r"\s*([<>≤≥≠]|!(?==))=?\s*")
_WAYS = str.maketrans("≤≥≠", "<>!")


def _names(listed: str) -> list[str]:
    return re.split(r"\s*(?:,|\band\b)\s*", listed)


def _is_declaration(text: str) -> bool:
    return any(pattern.fullmatch(text) for pattern in _DECLARATIONS)


def _may_share_bounds(before: str, after: str) -> bool:
    """Whether "0 < A, B" and then a comparison or a kind may be meant of both, as in "0 < abs(x), abs(y) < 1"."""
    left, right = _SIGN.split(before), _SIGN.split(after)
    if len(left) == 1:
        return False
    if len(right) == 1:
        is_other = _OPEN_START.fullmatch(after) and set(_VARIABLE.findall(before)).isdisjoint(_VARIABLE.findall(after))
        return len(left) == 3 and not _VARIABLE.search(left[0]) and _is_declaration(after) and bool(is_other)
    alike = left[-1] != right[0] and _VARIABLE.sub("x", left[-1]) == _VARIABLE.sub("x", right[0])
    return alike and bool(_VARIABLE.search(right[0])) and right[1].translate(_WAYS) in (left[-2].translate(_WAYS), "!")


def _may_be_one_list(before: str, mark: str, after: str) -> bool:
    """Whether what ends one clause and what starts the next may belong together, as in "0 < x, y < 1"."""
    if re.match(r"a\s+(?:positive|non-?negative|real)\b", after):
        # In "n >= 1, a positive integer", a may be the article.
        return not (_is_declaration(before) or set(_VARIABLE.findall(before)) == {"a"})
    if mark not in (",", "and"):
        return False
    if mark == "," and _may_share_bounds(before, after):
        return True
    end, start = _OPEN_END.search(before), _OPEN_START.fullmatch(after)
    if end is None or start is None:
        return False
    names, way = _names(start["names"]), start["rest"][0].translate(_WAYS)
    is_bound = way in "<>!" or bool(re.match(r"(?:in|∈)\s*[\[(]", start["rest"]))
    if end["name"] == names[0]:  # it is named again, so a new list begins
        return False
    if len(names) > 1:
        is_plain = len(set(names)) == len(names) and not re.search(r"\band\b", start["names"])
        # A list that repeats both sides of a comparison, as in "p <= q, p, q in (0, 1)", is a new one.
        repeats_both = len(sides := set(_VARIABLE.findall(before))) > 1 and sides <= set(names)
        return not (is_plain and end["name"] in names and (repeats_both or not is_bound))
    if end["way"] is None:  # "integer m, n >= 1"
        return is_bound and (mark == "," or "s " in end[0])
    is_plural = re.search(r"(?:integers|[Rr]eals?|\b[Rℝ])$", after) and not is_bound
    return mark == "," and (way == end["way"].translate(_WAYS) or bool(is_plural))


def refuse_several_lines(text: str) -> None:
    """A line that starts with a minus would be subtracted from the one before."""
    if sum(bool(re.search("[<>=≤≥≠]", line)) for line in text.splitlines()) > 1 and re.search(r"\n\s*[-+−(]", text):
        raise ValueError(f"{shorten(text)} can be read in two ways: put a comma between comparisons, or join the lines")


def clauses(text: str) -> list[str]:
    """The parts of a condition between commas, semicolons and "and", outside brackets."""
    parts, marks, depth, start = [], [], 0, 0
    for mark in re.finditer(r"[(\[]|[)\]]|[,;&]|\band\b", text):
        depth += (mark[0] in "([") - (mark[0] in ")]")
        if depth == 0 and mark[0] not in ")]":
            refuse_thousands(text[max(mark.start() - 4, 0) : mark.end() + 4] if mark[0] == "," else "")
            part = text[start : mark.start()].strip()
            if not re.fullmatch(_NAMES, part):  # "m, n integer" is one clause
                parts.append(part)
                marks.append(mark[0])
                start = mark.end()
    parts.append(text[start:].strip())
    for before, joint, after in zip(parts, marks, parts[1:], strict=False):
        if _may_be_one_list(before, joint, after):
            raise ValueError(f"{shorten(text)} can be read in two ways: give each variable its own condition")
    for part in parts:
        refuse_several_lines(part)
    return list(filter(None, parts))


@dataclass
class Conditions:
    """What some clauses say. `signs` are the comparisons that declarations imply."""

    comparisons: list[str] = field(default_factory=list)
    signs: list[str] = field(default_factory=list)
    declared: list[str] = field(default_factory=list)
    integers: list[str] = field(default_factory=list)

    def add(self, text: str) -> None:
        """Take in one clause."""
        if match := next(filter(None, (pattern.fullmatch(text) for pattern in _DECLARATIONS)), None):
            for name in _names(match["names"]):
                self._declare(name, match["kind"].lower() not in ("real", "r", "ℝ"), match["sign"])
        elif match := _BOUNDED_INTEGER.fullmatch(text):
            bound = match[1] or match[2]
            names, sides = set(_VARIABLE.findall(bound)), re.split(r"\s*(?:[<>=≤≥≠!∈]+|\bin\b)\s*", bound)
            if len(names) != 1 or names.isdisjoint(sides):
                raise ValueError(f'in {shorten(text)}, say which variable is whole, as in "n integer"')
            self.add(bound)
            self._declare(names.pop(), is_whole=True)
        elif match := _SHARED_BOUND.fullmatch(text):
            for name in match[1].split(","):
                self.add(name.strip() + match[2])
        elif match := _MEMBERSHIP.fullmatch(text):
            name, left, low, high, right = match.groups()
            self.add(f"{low} {'<' if left == '(' else '<='} {name} {'<' if right == ')' else '<='} {high}")
        else:
            self.comparisons.append(re.sub("(?<![<>=!])=(?!=)", "==", text))

    def _declare(self, name: str, is_whole: bool, sign: str | None = None) -> None:
        self.declared.append(name)
        if is_whole:
            self.integers.append(name)
        if sign:
            self.signs.append(f"{name} {'>' if sign == 'positive' else '>='} 0")
