"""A table of algorithms' guarantees over numbers of arms and rounds."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from sympy import Expr

from theory.bounds.algorithms.base import Algorithm
from theory.bounds.catalogue import read_algorithm
from theory.bounds.choosing import bound
from theory.bounds.derivation import NotApplicableError
from theory.bounds.guarantee import Guarantee
from theory.bounds.setting import REGRETS, Setting
from theory.exact import symbols as shared
from theory.exact.balls import exclusive
from theory.exact.conditions import equal
from theory.exact.parameters import Parameter, choice, count, invalid
from theory.exact.printing import Names
from theory.latex.booktabs import ARTICLE_WIDTH
from theory.latex.bound_cells import SENSES, bound_cell, citation, no_bound, settings
from theory.latex.cells import Cell, Math, Part, Style
from theory.latex.grid import Grid
from theory.latex.tabular import Output, Rendered
from theory.latex.titles import algorithm_name, labelled, listed, parameters_of


def _sizes(given: Parameter | Iterable[Parameter], symbol: Expr, least: int) -> list[Expr]:
    values = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if not values:
        raise invalid(symbol.name, given, "a number, or a list of at least one")
    return list(dict.fromkeys(count(value, symbol.name, least, may_use=(symbol,)) for value in values))


def _name(algorithm: Algorithm, setting: Setting, style: Style) -> Cell:
    given = settings(parameters_of(algorithm, setting.free_symbols), style)
    parts = listed(filter(None, [algorithm_name(algorithm, style), given]))
    return Cell(tuple(parts), plain=repr(algorithm))


def _with_source(cell: Cell, guarantee: Guarantee, style: Style) -> Cell:
    relations = [line.formula for line in guarantee.condition_lines if line.formula is not None]
    still_open = [r for r in relations if r.rel_op != "==" and guarantee.game.at(r.lhs - r.rhs).free_symbols]
    needs = [" It needs ", *listed([style.math(relation)] for relation in still_open), "."] if still_open else []
    return cell.noting(*citation(guarantee, style), *needs)


def _bound(algorithm: Algorithm, setting: Setting, regret: str, oblivious: bool) -> Guarantee:
    try:
        algorithm.subs(setting.values)
    except ValueError as error:  # a parameter in N or T may be senseless in some cells alone
        raise NotApplicableError(str(error)) from None
    return bound(algorithm, setting.N, setting.T, setting.delta, regret, oblivious=oblivious)


@exclusive
def guarantee_table(
    algorithms: Iterable[Algorithm | str] | Mapping[str, Algorithm | str],
    N: Parameter | Iterable[Parameter] = shared.N,
    T: Parameter | Iterable[Parameter] = shared.T,
    delta: Parameter | None = None,
    regret: str | None = None,
    oblivious: bool = False,
    *,
    digits: int = 4,
    symbols: Names | None = None,
    caption: str | None = None,
    label: str | None = None,
    format: str = "latex",
    width: int = ARTICLE_WIDTH,
) -> Rendered:
    """What `bound` gives for each algorithm, with a row for each N and a column for each T.

    Parameters left out are tuned anew in every cell. A note names each row's theorem. The options are those
    of `table`.
    """
    output, style = Output(format, caption, label, width), Style(digits, symbols)
    arms, rounds = _sizes(N, shared.N, 2), _sizes(T, shared.T, 1)
    sense = choice(regret or ("pseudo" if delta is None else "tail"), "regret", REGRETS)
    all_settings = [[Setting.checked(size, length, delta) for length in rounds] for size in arms]
    rows = []
    for own_label, given in labelled(algorithms, "algorithms", "[Exp3(), Exp3IX()]"):
        algorithm = read_algorithm(given) if isinstance(given, str) else given
        if not isinstance(algorithm, Algorithm):
            raise invalid("each of algorithms", given, "a built-in algorithm, such as Exp3()")
        for row in all_settings:
            name, cells = own_label or _name(algorithm, row[0], style), []
            for setting in row:
                try:
                    found = _bound(algorithm, setting, sense, oblivious)
                except NotApplicableError as error:
                    cells.append(no_bound(error, style))
                else:
                    name = _with_source(name, found, style)
                    cells.append(bound_cell(found, style))
            name = replace(name, notes=tuple({note.text: note for note in name.notes}.values()))
            rows.append([name, Cell((style.math(row[0].N),), is_number=True), *cells])
    header = {"algorithm": Cell.of("Algorithm"), "N": Cell.of(style.math(shared.N))}
    for length in rounds:
        header[f"T={length}"] = Cell.of("Bound" if length == shared.T else style.math(equal(shared.T, length)))
    title: list[Part] = [f"Upper bounds on the {SENSES[sense]} for losses in ", Math.fixed("[0, 1]")]
    if oblivious:
        title.append(" that are fixed in advance")
    if sense == "tail":
        level = settings({shared.delta: Setting.checked(shared.N, shared.T, delta or shared.delta).delta}, style)
        title += [*style.prose(", with probability at least `1 - delta`"), *([" for ", *level] if level else [])]
    return output.of(Grid(header, rows, Cell.of(*title, ", rounded up."), keys=2))
