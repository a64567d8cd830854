"""One formula or number as text or LaTeX, set as a person would set it."""

from theory.exact.printing.decimals import Rounding, number_text, rounded
from theory.exact.printing.latex import Names, to_latex
from theory.exact.printing.text import to_text

__all__ = ["Names", "Rounding", "number_text", "rounded", "to_latex", "to_text"]
