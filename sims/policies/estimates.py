"""Play an estimator from its formulas, whatever they are."""

import dataclasses
import math

import numpy as np
from sympy import Expr, S

from sims.engine import programs
from sims.engine.batch import rate_rows
from sims.engine.compiler import inline, kernel
from sims.engine.players import Learner, LearnerKernel, PolicyKernels, Rate
from sims.engine.schedules import without_poles
from theory.bounds.algorithms.estimators import Estimate, Estimator
from theory.exact.symbols import loss, p
from theory.smoothing.curves import Floats

# These numbers follow the regulariser's, so they count from the end: where the two programs and their rows start,
# and the range that a passed arm's p is kept in.
PLAYED, PASSED, ROWS, LOWEST, HIGHEST = range(-5, 0)
SIZE, FIRST_ROW, FIRST_RATE, CONSTANTS, RESULT, INSTRUCTIONS = range(6)  # a program's numbers
# Rows of memory: the played arm's new estimate, whether a formula had no value, and at which p.
UPDATED, FAILED, BLAMED, REGISTERS = range(4)
CHANCE, LOSS, FIRST_CONSTANT = range(3)  # a program's registers

NEARLY_ZERO = 1e-100
NEARLY_ONE = 1 - 2.0**-53
LARGEST_ESTIMATE = 1e300


def implicit_exploration(estimate: Estimate) -> Expr | None:
    """γ, if the played arm gets loss/(p + γ) and the others nothing. Importance weights have γ = 0."""
    gamma = loss / estimate.played - p
    return gamma if estimate.passed == 0 and not gamma.has(p, loss, S.ComplexInfinity) else None


def is_unbiased(estimate: Estimate) -> bool:
    """Whether it is written as a baseline, which every unbiased estimate can be."""
    played, baseline = estimate
    return not baseline.has(loss) and played == baseline + (loss - baseline) / p


def passed_at(estimate: Estimate, chance: float, t: int) -> float:
    """What an arm with this probability gets in round t, if another loses 1."""
    program = programs.Program(estimate.passed, (p, loss))
    registers = np.zeros((program.registers, 1))
    known = chance, 1, *rate_rows(_rates(program), t, t)[0]
    registers[: len(known), 0] = known
    programs.run(program.instructions.ravel(), registers)
    return float(registers[program.result, 0])


def _rates(program: programs.Program) -> list[Rate]:
    return [Rate(without_poles(constant)) for constant in program.constants]


@inline
def _prepared(me: Learner, which: int) -> tuple[Floats, Floats, Floats]:
    """A program's instructions, its registers with all but p filled in, and the one that will hold its result."""
    program = me.numbers[int(me.numbers[which]) :]
    registers = me.memory[int(program[FIRST_ROW]) :]
    for k in range(int(program[CONSTANTS])):
        row, value = registers[FIRST_CONSTANT + k], me.rates[int(program[FIRST_RATE]) + k]
        for lane in range(len(row)):
            row[lane] = value
    row = registers[LOSS]
    for lane in range(len(row)):
        row[lane] = me.loss[lane]
    return program[INSTRUCTIONS : int(program[SIZE])], registers, registers[int(program[RESULT])]


@kernel
def learn_by_formulas(t: int, me: Learner) -> int:
    """Add the formulas' values to every arm's estimate. `probabilities` must be this round's."""
    rows, arm = me.memory[int(me.numbers[ROWS]) :], me.arm
    updated, blamed, lowest, highest = rows[UPDATED], rows[BLAMED], me.numbers[LOWEST], me.numbers[HIGHEST]
    instructions, registers, result = _prepared(me, PLAYED)
    chance = registers[CHANCE]
    for lane in range(len(arm)):
        # An arm of probability zero is never played, but `exact_regret` and `worst_case` ask about every arm.
        chance[lane] = min(max(me.probabilities[np.uint64(arm[lane]), lane], NEARLY_ZERO), highest)
    programs.run(instructions, registers)
    for lane in range(len(arm)):
        updated[lane] = me.estimates[np.uint64(arm[lane]), lane] + result[lane]
        blamed[lane] = -1.0
    instructions, registers, result = _prepared(me, PASSED)
    chance = registers[CHANCE]
    for i in range(len(me.estimates)):
        estimate, chances = me.estimates[i], me.probabilities[i]
        for lane in range(len(arm)):
            chance[lane] = min(max(chances[lane], lowest), highest)
        programs.run(instructions, registers)
        for lane in range(len(arm)):
            instead = updated[lane]
            after = estimate[lane] = instead if arm[lane] == i else estimate[lane] + result[lane]
            blamed[lane] = blamed[lane] if abs(after) < LARGEST_ESTIMATE else chance[lane]
    for lane in range(len(arm)):
        if blamed[lane] >= 0:
            rows[FAILED, lane] = 1.0
            return 1 + lane
    return 0


def _edge(estimate: Estimate, end: int, nearest: float, T: int) -> float:
    """Where to stop short of p = 0 or 1, which rounding alone may reach. That gives the limit, if there is one."""
    for t in {1, (T + 1) // 2, T}:
        near, nearer = (passed_at(estimate, end + k * (nearest - end), t) for k in (1024, 1))
        if not math.isclose(near, nearer, rel_tol=1e-9, abs_tol=1e-9):
            return end
    return nearest


def with_formulas(
    kernels: PolicyKernels, learn: LearnerKernel, estimator: Estimator, estimate: Estimate, N: int, T: int
) -> PolicyKernels:
    """A regulariser's kernels, with all that `learn` needs to call `learn_by_formulas`."""
    numbers, rates, rows, starts = list(kernels.numbers), list(kernels.rates), kernels.rows + REGISTERS, []
    played, passed = (programs.Program(formula, (p, loss)) for formula in estimate)
    for program in (played, passed):
        starts.append(len(numbers))
        size = INSTRUCTIONS + program.instructions.size
        numbers += [size, rows, len(rates), len(program.constants), program.result, *program.instructions.flat]
        rates += _rates(program)
        rows += program.registers
    edges = _edge(estimate, 0, NEARLY_ZERO, T), _edge(estimate, 1, NEARLY_ONE, T)

    def explain(me: Learner, lane: int) -> str:
        failed, chance = me.memory[kernels.rows + FAILED, lane], me.memory[kernels.rows + BLAMED, lane]
        return f"{estimator} has no finite value at p = {chance:.6g}" if failed else kernels.explain(me, lane)

    return dataclasses.replace(
        kernels,
        learn=learn,
        numbers=np.array([*numbers, *starts, kernels.rows, *edges]),
        rates=tuple(rates),
        rows=rows,
        unbiased=is_unbiased(estimate),
        smooth=False,
        nanoseconds=kernels.nanoseconds + (played.registers + N * passed.registers) / 2,
        explain=explain,
    )
