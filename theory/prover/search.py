"""Search for a proof of a goal: always work on the cheapest-looking way to finish."""

import functools
import math
from collections.abc import Callable, Iterable, Iterator

import sympy
from sympy import Expr

from theory.certify.rays import Budget
from theory.exact.boxes import Box, restricted, sampled_signs
from theory.exact.normal_form import is_zero, sign
from theory.exact.printing import to_text
from theory.prover import direct, rewrites, shapes
from theory.prover.goals import Goal, OutOfWorkError, ProofLine, Reduction, charge, size
from theory.prover.samples import is_plausible

LARGEST_GOAL = 260
DEEPEST_PROOF = 24
SIDE_MOVES = 12
DEEPEST_SIDE_QUESTION = 3

_Method = Callable[[Goal], Iterable[Reduction]]


def _difficulty(goal: Goal) -> float:
    calls = sum(bool(call.free_symbols) for call in goal.expr.atoms(sympy.Function))
    return (size(goal.expr) + 6 * calls) * math.pow(len(goal.box), 1.5)


class _Node:
    """A goal in the search tree. `cost` guesses the work left: 0 once proved, ∞ once hopeless."""

    def __init__(self, goal: Goal, ancestors: frozenset[Goal]) -> None:
        self.goal, self.lineage = goal, ancestors | {goal}
        self.options: list[tuple[Reduction, list[_Node]]] = []
        self.methods_used = 0
        self.difficulty = _difficulty(goal) + 1
        is_hopeless = goal in ancestors or len(ancestors) > DEEPEST_PROOF or size(goal.expr) > LARGEST_GOAL
        self.cost = math.inf if is_hopeless else self.difficulty


class Search:
    """One budget, and a memory of what has been proved with it."""

    def __init__(self, budget: Budget) -> None:
        self.budget, self.nesting = budget, 0
        self.proofs: dict[Goal, Reduction] = {}
        self.signs: dict[tuple[Expr, Box], int | None] = {}
        self.reductions: dict[tuple[Goal, int], list[Reduction]] = {}

        def asking(tactic: Callable[..., Iterable[Reduction]]) -> _Method:
            return functools.partial(tactic, sign_of=self.sign_of)

        # Each method, with how reluctant the search is to turn to it.
        self.methods: list[tuple[float, _Method]] = [
            (0, self._simplify),
            (0.8, rewrites.by_scaling),
            (1, asking(shapes.by_monotonicity)),
            (1.1, asking(shapes.by_turning_point)),
            (1.2, asking(shapes.by_concavity)),
            (1.3, rewrites.by_raising),
            (1.4, asking(rewrites.by_logarithms)),
            (1.6, asking(rewrites.by_division)),
            (1.8, asking(shapes.by_cases)),
            (2, functools.partial(direct.on_a_line, budget=budget)),
            (2.5, asking(shapes.by_ordering)),
            (3, asking(rewrites.by_substitution)),
            (3.5, asking(rewrites.by_tangents)),
            (6, functools.partial(direct.by_bisection, budget=budget)),
        ]

    def _simplify(self, goal: Goal) -> Iterator[Reduction]:
        for method in (direct.by_enclosure, rewrites.by_factors, direct.by_coefficients):
            if reduction := method(goal):
                yield reduction
                return

    def _reductions(self, goal: Goal, method: int) -> list[Reduction]:
        if (goal, method) not in self.reductions:
            found: list[Reduction] = []
            charge(self.budget, size(goal.expr) * (1 + len(goal.box)))
            try:
                for reduction in self.methods[method][1](goal):
                    charge(self.budget, sum(size(subgoal.expr) for subgoal in reduction.subgoals))
                    is_new = all(reduction.subgoals != other.subgoals for other in found)
                    if is_new and all(map(is_plausible, reduction.subgoals)):
                        found.append(reduction)
            except (ArithmeticError, ValueError):  # too large, or a function that the method does not know
                pass
            self.reductions[goal, method] = found
        return self.reductions[goal, method]

    def _own_cost(self, node: _Node) -> float:
        """The cost of trying the node's next method."""
        if node.methods_used == len(self.methods) or (node.methods_used and not node.goal.box):
            return math.inf
        # Once a formula is factored, its factors are nearly always the better place to work.
        is_factored = node.methods_used and self.reductions[node.goal, 0]
        return node.difficulty * self.methods[node.methods_used][0] * (4 if is_factored else 1)

    def _advance(self, node: _Node) -> None:
        """Make one move below a node, and update its cost."""
        charge(self.budget, 0)

        def cost(option: tuple[Reduction, list[_Node]]) -> float:
            return node.difficulty / 8 + sum(child.cost for child in option[1])

        if node.goal not in self.proofs:
            best = min(node.options, key=cost, default=None)
            if best is not None and cost(best) < self._own_cost(node):
                self._advance(max(best[1], key=lambda child: child.cost))
            else:
                for reduction in self._reductions(node.goal, node.methods_used):
                    node.options.append((reduction, [_Node(goal, node.lineage) for goal in reduction.subgoals]))
                node.methods_used += 1
        for reduction, children in node.options:
            if all(child.goal in self.proofs for child in children):
                self.proofs.setdefault(node.goal, reduction)
        node.cost = 0 if node.goal in self.proofs else min([self._own_cost(node), *map(cost, node.options)])

    def holds(self, goal: Goal, moves: float = math.inf) -> bool:
        """Whether a proof is found. Raises OutOfWorkError when the budget is spent."""
        if goal not in self.proofs and is_plausible(goal):
            root = _Node(goal, frozenset())
            while 0 < root.cost < math.inf and moves > 0:
                self._advance(root)
                moves -= 1
        return goal in self.proofs

    def sign_of(self, expr: Expr, box: Box) -> int | None:
        """The sign that a smooth formula has all over a box, if a short search shows one."""
        charge(self.budget, 0)  # even a known sign costs a little, or cases could multiply for free
        box = restricted(box, expr)
        if not box:
            return sign(expr)
        if (expr, box) not in self.signs:
            charge(self.budget, size(expr))
            self.signs[expr, box] = None  # and so a question that leads back to itself ends
            seen = set(sampled_signs(expr, box))
            if seen <= {0}:
                self.signs[expr, box] = 0 if is_zero(expr, box) else None
            elif len(seen) == 1 and self.nesting < DEEPEST_SIDE_QUESTION:
                (side,) = seen
                self.nesting += 1
                try:
                    if self.holds(Goal(side * expr, box, True), SIDE_MOVES * 4 // self.nesting**2):
                        self.signs[expr, box] = side
                except OutOfWorkError:
                    del self.signs[expr, box]  # the search may be resumed with more
                    raise
                finally:
                    self.nesting -= 1
        return self.signs[expr, box]

    def explain(self, goal: Goal, shown: set[Goal]) -> ProofLine:
        """The proof of a proved goal. Goals in `shown` are not argued again."""
        reduction = self.proofs[goal]
        if goal in shown and reduction.subgoals:
            return ProofLine(f"{goal}: shown above.")
        shown.add(goal)
        worth_a_line = [g for g in reduction.subgoals if not (g.expr.is_Rational or g.expr.is_Symbol)]
        reason = reduction.reason.format(*map(to_text, reduction.formulas))
        return ProofLine(f"{goal}: {reason}.", [self.explain(subgoal, shown) for subgoal in worth_a_line])
