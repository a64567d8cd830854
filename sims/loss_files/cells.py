"""What a cell holds, and what a name says."""

import math
import re

NUMBER = re.compile(r"[-+−]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?\s*%?", re.I)
DATE = re.compile(r"(\d{4}([-/.])\d\d?\2\d\d?|\d{4}-\d\d|\d\d?([-/.])\d\d?\3(\d\d){1,2})([T ,_].*)?")
TRUTHS = {"true": 1.0, "false": 0.0}
MISSING = re.compile(r"[-+]?(nan|inf|infinity)|n/?a|<na>|null|none|[-–—?.]?|--|#[a-z/0]+[!?]?", re.I)
# Text that may stand for a loss: an outcome, or a number with a unit, in brackets or as a fraction.
OUTCOME = re.compile(r"[ynft]|true|false|wahr|falsch|vrai|faux|yes|no|win|won|loss|lost|success|failure", re.I)
WRAPPED = re.compile(r"(?!.*\d:\d).*\d[.,]\d.*|\w*[(\[]+'?-?\d.*|.*(=|: )-?\d+\W*|[^\w#]*\d+([ /]\d+)?\W*[a-z]*\W*")
SUMMARY = r"(grand.|row.)?(total|sum|mean|average|avg|median|std|st.*dev|sd|variance)s?(.(loss|rew|dev)\D*)?"
PLAYED, SEEN = "(chosen|selected|played|pulled|taken)", "(obs|observed|received|incurred|value)"
ROLES = {
    "round": r"t|(round|step|time_?step|iter|iteration|trial)s?(_?(id|no|number|index))?",
    "time": r"(date_?)?time|time_?stamp|ts|date|hour|day|week|month|year|period|episode|epoch",
    "index": r"unnamed_\d+|level_[02-9]|id|idx|no|index|row",
    "arm": rf"({PLAYED}_?)?(arm|action|choice|variant|treatment|item)(_?(id|idx|index|name|{PLAYED}))?"
    rf"|{PLAYED}(_[a-z]+)?|decision|lever|option|variable|level_1|[ai]_t",
    "outcome": rf"({SEEN}_?)?(loss|losses|rewards?|cost|payoff|outcome|feedback|success|click(ed)?)(_{SEEN})?|[lr]_t",
    "propensity": r"(.*_)?(propensity|p_?score|prop)|propensity_score|(action_)?prob|probability|p_t",
    "setting": r"(.*_)?(seed|id)|random_state|run|rep|replicate|repetition|fold|batch|session|user|subject|experiment"
    r"|eta|lr|learning_rate|horizon|(best|optimal)_arm",
    "summary": rf"{SUMMARY}|min|max|best|(cum_|cumulative_)?regret",
}
COUNTERS = ("round", "time", "index")


def role_of(name: str) -> str | None:
    """The role that a name suggests, whatever its case, punctuation and unit."""
    words = "_".join(re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower().partition("(")[0]))
    return next((role for role, names in ROLES.items() if re.fullmatch(names, words)), None)


def number_in(cell: str) -> float:
    """A cell's number, with a decimal point or comma, as a percentage or as a truth value. NaN if it has none."""
    if not NUMBER.fullmatch(text := cell.strip().replace(",", ".").replace("−", "-")):
        return TRUTHS.get(text.lower(), math.nan)
    return float(text[:-1]) / 100 if text.endswith("%") else float(text)


def is_number(cell: str) -> bool:
    return not math.isnan(number_in(cell))


def is_label(cell: str) -> bool:
    """Whether a cell is a date or a name, which no one would write for a loss."""
    return bool(DATE.fullmatch(cell)) or not any(kind.fullmatch(cell) for kind in (NUMBER, MISSING, OUTCOME, WRAPPED))
