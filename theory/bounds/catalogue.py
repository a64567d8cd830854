"""The algorithms by name, and side by side."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import theory
from theory.bounds.algorithms.base import Algorithm
from theory.bounds.choosing import guarantees, tightest_first
from theory.bounds.guarantee import Guarantee
from theory.exact.constructor_text import read_call
from theory.exact.frozen import Frozen
from theory.exact.parameters import Parameter, invalid
from theory.smoothing.laws.distribution import Distribution

RANKED = (
    "Exp3()",
    "Exp3IX()",
    "Exp3P()",
    "FTRL(Tsallis())",
    "FTRL(Tsallis(1/2))",
    "FTRL(LogBarrier())",
    "TsallisINF()",
    'TsallisINF("reduced-variance")',
    *(f'FTPL({law}, estimator="exact")' for law in ("Exponential()", "Frechet()", "Gaussian()", "Uniform()")),
    *(f"FTPL({law})" for law in ("Exponential()", "Frechet()", "Gaussian()")),
    'FTPL(Exponential(), estimator="conditional")',
)


class _Constructors(Mapping[str, Callable[..., Any]]):
    """Every public kind of value. `theory/__init__.pyi` is the one list of them, and each loads when it is named."""

    def __getitem__(self, name: str) -> Any:
        if name in ("mirror", "condition"):
            return getattr(theory, name)
        kind = getattr(theory, name, None) if name[0].isupper() else None
        if isinstance(kind, type) and issubclass(kind, Frozen) and kind.__init__ is not Frozen.__init__:
            return kind
        raise KeyError(name)

    def __iter__(self) -> Iterator[str]:
        return (name for name in dir(theory) if name in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)


def constructors() -> Mapping[str, Callable[..., Any]]:
    """The algorithms, parts and laws that text may name."""
    return _Constructors()


def _read(text: str, kind: type[Frozen], name: str, example: str) -> Any:
    found = read_call(text, constructors())
    if not isinstance(found, kind):
        raise invalid(name, text, f"{'an' if name[0] == 'a' else 'a'} {name}, such as {example}")
    return found


def read_algorithm(text: str) -> Algorithm:
    """The algorithm that text like "FTPL(Frechet(2))" names. Nothing in it is run."""
    algorithm: Algorithm = _read(text, Algorithm, "algorithm", "Exp3() or FTPL(Frechet(2))")
    return algorithm


def is_named_law(text: str) -> bool:
    """Whether text starts like a law's name, and not like a formula."""
    return bool(re.match(r"\s*(mirror|condition|(?!Piecewise|Abs|Min|Max|\w+Tail)[A-Z]\w+)\b", text))


def read_law(text: str) -> Distribution:
    """The law that text like "mirror(Exponential())" names, or that of a survival function on (0, ∞)."""
    law: Distribution = _read(text, Distribution, "law", "Frechet(2)") if is_named_law(text) else theory.Law(text)
    return law


def ranking(
    N: Parameter, T: Parameter, delta: Parameter | None = None, best_loss: Parameter | None = None
) -> list[Guarantee]:
    """Each family of algorithms with its tightest guarantee, the best first. With `delta`, the tail bounds."""
    found = (guarantees(read_algorithm(text), N, T, delta, best_loss) for text in RANKED)
    return tightest_first([applicable[0] for applicable in found if applicable])
