"""Whatever a user's code reaches is played as it is now, with its indices checked and no random numbers of its own."""

import importlib
import pickle
import sys
import textwrap

import numba
import numpy as np
import pytest

import sims
import theory
from sims.engine import own_code
from sims.engine.plain_python import PlainPython

ADVERSARY = sims.Bernoulli([0.2, 0.5, 0.9])


def run(source, scope=None):
    """Like a notebook's cell."""
    scope = {"__name__": "notebook", "np": np, "njit": numba.njit} if scope is None else scope
    exec(textwrap.dedent(source), scope)
    return scope


def compiled(function):
    return own_code.snapshot(f=function).functions[0]


def interpreted(function):
    return PlainPython(function, "f").around(function)


def regrets(algorithm, adversary=ADVERSARY):
    return sims.simulate(algorithm, adversary, 60, runs=9, seed=1).regret.tolist()


def uniform(start=lambda N, T: np.zeros(N), distribution=lambda state, t: np.full(3, 1 / 3), compiled=False):
    return sims.Policy(start, distribution, lambda state, t, arm, loss, probability: None, compiled)


@pytest.fixture
def user_module(tmp_path, monkeypatch):
    """Write a module and import it."""
    monkeypatch.syspath_prepend(tmp_path)
    names = []

    def write(name, source):
        (tmp_path / f"{name}.py").write_text(textwrap.dedent(source))
        importlib.invalidate_caches()
        names.append(name)
        return importlib.import_module(name)

    yield write
    for name in names:
        del sys.modules[name]


# In each, f() is 1 before the change and 2 after it.
CHANGES = {
    "a helper": ("g = njit(lambda: 1)\nf = lambda: g()", "g = njit(lambda: 2)"),
    "a plain helper's helper": ("h = lambda: 1\ng = lambda: h()\nf = lambda: g()", "h = lambda: 2"),
    "a helper's global": ("A = 1\ng = njit(lambda: A)\ng()\nf = lambda: g()", "A = 2"),
    "a module's module": ("m = Module('m')\nm.n = Module('n')\nm.n.a = 1\nf = lambda: m.n.a", "m.n.a = 2"),
    "a module passed on": ("m = Module('m')\nm.a = 1\ng = lambda given: given.a\nf = lambda: g(m)", "m.a = 2"),
    "a class": ("class C: a = 1\nf = lambda: C.a", "C.a = 2"),
    "an enum": ("from enum import Enum\nE = Enum('E', 'a')\nf = lambda: E.a.value", "E = Enum('E', 'b a')"),
    "an array in a tuple": ("A = (0, np.ones(1))\nf = lambda: A[1][0]", "A[1][0] = 2"),
    "a closure": ("def make(a): return lambda: a\nf = make(1)", "f.__closure__[0].cell_contents = 2"),
    "a default": ("A = np.ones(1)\nf = lambda a=A: a[0]", "A[0] = 2"),
    "a keyword's default": ("f = lambda a=0, *, b=1, c=0: a + b", "f.__kwdefaults__['b'] = 2"),
    "recursion": ("A = 1\ndef g(n): return A if n == 0 else g(n - 1)\nf = lambda: g(3)", "A = 2"),
}


@pytest.mark.parametrize(("source", "change"), CHANGES.values(), ids=CHANGES)
def test_a_change_is_played(source, change):
    scope = run(source, run("from types import ModuleType as Module"))
    f = scope["f"]
    before = own_code.snapshot(f=f)
    assert interpreted(f)() == 1
    assert own_code.snapshot(f=f) == before  # so nothing is compiled twice
    run(change, scope)
    assert own_code.snapshot(f=f) != before
    assert compiled(f)() == interpreted(f)() == 2


def test_a_policy_follows_its_module_and_its_cached_helper(user_module):
    settings = user_module("my_settings", "eta = 0.05")
    mine = user_module(
        "my_policy",
        """
        import numba, numpy as np, my_settings
        @numba.njit(cache=True)
        def rate():
            return my_settings.eta
        def distribution(state, t, power=1):
            return state**power / state.sum()
        def update(state, t, arm, loss, probability, *, sign=-1):
            state[arm] *= np.exp(sign * rate() * loss / probability)
        """,
    )
    assert mine.rate() == 0.05
    own = sims.Policy(lambda N, T: np.ones(N), mine.distribution, mine.update)
    assert regrets(own) == regrets(theory.Exp3(0.05))
    settings.eta = 0.9
    assert regrets(own) == regrets(own.replace(compiled=False)) == regrets(theory.Exp3(0.9))
    assert (mine.rate(), len(mine.rate.signatures)) == (0.05, 1)  # the user's own object is as it was


def test_start_sees_changes_and_may_set_globals():
    scope = run("""
        A, first = 0.0, 1.0
        helper = njit(lambda: A)
        helper()
        def start(N, T):
            global first
            first = helper()
            return np.zeros(N)
        A = 0.25
        distribution = lambda state, t: np.array([first, 1 - first, 0])
    """)
    assert sims.exact_regret(uniform(scope["start"], scope["distribution"]), [[1, 0, 0]]) == 0.25


def test_a_worker_gets_the_code_as_it_is_here(user_module):
    mine = user_module(
        "my_classes",
        """
        import dataclasses, functools, numba, numpy as np
        A = B = 0.0
        helper = numba.njit(lambda: A)
        class Base:
            c = 0.0
            def share(self): return B + self.c
        @dataclasses.dataclass(frozen=True)
        class Rule(Base):
            d: float = 0.0
            def share(self): return super().share() + self.rest
            @property
            def rest(self): return helper() + self.d
        rules = {"mine": functools.partial(Rule().share)}
        def distribution(state, t):
            return np.array([rules["mine"](), 1 - rules["mine"](), 0])
        """,
    )
    mine.A, mine.B, mine.Base.c = 0.5, 0.25, 0.125
    sent = pickle.dumps(uniform(distribution=mine.distribution))
    mine.A = mine.B = mine.Base.c = 0.0  # as a worker would import them
    assert sims.exact_regret(pickle.loads(sent), [[1, 0, 0]]) == 0.875


OUT_OF_RANGE = [
    "return njit_helper(a, k)",
    "return apply(lambda x: x[7], a)",
    "return a[np.ones(2, np.bool_)][0]",
    "m[0, np.ones(2, np.bool_)] = 1",
    "m.flat[3 * k] = 1",
    "return np.delete(a, np.full(1, k))[0]",
]


@pytest.mark.parametrize("line", OUT_OF_RANGE)
def test_an_index_out_of_range_is_an_error(line):
    f = run(f"njit_helper = njit(lambda a, k: a[k])\napply = lambda g, x: g(x)\ndef f(a, m, k): {line}")["f"]
    for form in (interpreted, compiled):
        with pytest.raises(IndexError):
            form(f)(np.zeros(3), np.zeros((2, 3)), 5)


def test_an_operand_that_is_too_short_is_not_read_past_its_end():
    add = compiled(run("def f(a, b): a += b")["f"])
    with pytest.raises(ValueError, match="broadcast"):
        add(np.zeros(3), np.ones(2))
    add(total := np.zeros(3), np.ones(1))
    assert total.tolist() == [1, 1, 1]


def test_integer_arithmetic_is_pythons_or_an_error():
    f = compiled(lambda k, n: 2**k // n)
    assert f(62, 3) == 2**62 // 3
    for k in (-1, 63):
        with pytest.raises(ValueError, match="make its base a float"):
            f(k, 1)
    with pytest.raises(ZeroDivisionError):
        f(1, 0)


def test_a_write_to_an_outer_array_is_refused():
    def update(state, t, arm, loss, probability, total=np.zeros(3)):  # noqa: B008
        total[arm] += loss

    with pytest.raises(ValueError, match=r"update does not compile.*readonly"):
        regrets(uniform(compiled=True).replace(update=update))


def test_an_adversarys_helper_is_checked_whatever_numbas_settings(monkeypatch):
    monkeypatch.setattr(numba.config, "BOUNDSCHECK", 0)

    @numba.njit(boundscheck=False)
    def count(state, place):
        state[place] += 1

    own = sims.Adaptive(
        3, lambda N, T: np.zeros(N), lambda state, t, u: u, lambda state, t, arm, loss: count(state, t // 9)
    )
    with pytest.raises(IndexError):
        regrets(theory.Exp3(0.1), own)


DRAWS = [
    "from numpy.random import beta\ng = lambda: beta(1, 1)",
    "import random as chance\ng = lambda: chance.gauss(0, 1)",
    "from random import uniform\nh = njit(lambda: uniform(0, 1))\ng = lambda: h()",
    "rng = np.random.default_rng(0)\ng = lambda: rng.normal()",
    "box = {'rng': np.random.default_rng(0)}\ng = lambda: box['rng'].normal()",
    "g = lambda rng=np.random.default_rng(0): rng.normal()",
    "from numpy.random import default_rng\ng = lambda: default_rng().normal()",
    "def g():\n xp = np\n return xp.random.rand()",
    "def g():\n from random import random as u\n return u()",
    "from scipy import stats\ng = lambda: stats.beta(1, 1).rvs()",
    "import random\nnoise = (random.random() for _ in range(999))\ng = lambda: next(noise)",
    "class Noise:\n def __call__(self): return np.random.rand()\ng = Noise()",
]


@pytest.mark.parametrize("source", DRAWS)
@pytest.mark.parametrize("is_compiled", [True, False])
def test_random_numbers_are_refused(source, is_compiled):
    scope = run("g = lambda: 0\nf = lambda first, second: np.full(3, 1 / 3) + 0 * g()")
    run("start = lambda N, T: np.full(3, g() + 0.0)", scope)
    policies = {
        "start": uniform(scope["start"]),
        "distribution": uniform(distribution=scope["f"], compiled=is_compiled),
    }
    run(source, scope)
    for name, policy in policies.items():
        with pytest.raises(ValueError, match=f"{name} draws its own random numbers"):
            regrets(policy)


def test_random_numbers_that_the_code_does_not_show_are_refused():
    with pytest.raises(ValueError, match="distribution draws its own random numbers"):
        regrets(uniform(distribution=lambda state, t: eval("np.random.dirichlet([1] * 3)") if t > 5 else state + 1 / 3))
    with pytest.raises(ValueError, match="start returned two different states"):
        regrets(uniform(start=lambda N, T: eval("np.random.default_rng().random(3)")))


@pytest.mark.parametrize(
    "draw",
    [
        "np.random.default_rng({}).integers(2)",
        "np.random.RandomState({}).rand()",
        "np.random.Generator(np.random.PCG64({})).normal()",
        "random.Random({}).gauss(0, 1)",
    ],
)
def test_start_may_draw_from_a_generator_that_it_seeds(draw):
    scope = run(f"""
        import random
        seeded = lambda N, T: np.array([np.exp({draw.format(7)}), 1, 1])
        unseeded = lambda N, T: np.array([np.exp({draw.format("")}), 1, 1])
        share = lambda state, t: state / state.sum()
    """)
    state = scope["seeded"](3, 60)
    assert regrets(uniform(scope["seeded"], scope["share"])) == regrets(uniform(lambda N, T: state, scope["share"]))
    with pytest.raises(ValueError, match="give it a seed"):
        regrets(uniform(scope["unseeded"], scope["share"]))


@pytest.mark.parametrize("way", [compiled, interpreted])
def test_a_helpers_signature_converts_as_in_numba(way):
    scope = run("""
        whole = njit("int64(float64)")(lambda x: x)
        inverse = njit("float64(float64)")(lambda x: x**-1)
        f = lambda t: whole(t / 3) + inverse(x=t)
    """)
    assert way(scope["f"])(4) == scope["f"](4) == 1.25


def test_a_name_alone_is_not_randomness():
    scope = run("""
        class Settings: random, rng = 1 / 3, np.random.default_rng()
        notes = []
        def distribution(state, t, random=Settings()):
            notes.append(t)
            return np.full(3, random.random)
    """)
    assert regrets(uniform(distribution=scope["distribution"])) == regrets(uniform())
    assert scope["notes"][-1] == 60


def test_what_numba_compiles_only_once_is_refused():
    double = numba.vectorize(lambda x: 2 * x)
    with pytest.raises(ValueError, match="uses double, which numba compiles once"):
        uniform(distribution=lambda state, t: double(state))
