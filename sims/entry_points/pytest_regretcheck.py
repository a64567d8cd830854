"""Ends a pytest run with each bound that `assert_bound` checked, and how close the regret came to it.

pytest loads this in every project, and some have a `sims` or a `theory` of their own. So it is installed as a
top-level module, and imports neither.
"""

import sys
from collections.abc import Callable, Generator
from typing import Any

import pytest

_PROPERTY = "regretcheck"
# The same list as in `sims.checks.journal`.
_listeners: list[Callable[[dict[str, Any]], None]] = vars(sys).setdefault("_regretcheck_listeners", [])


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    """Carry the verdicts on the test's report, which also reaches here from parallel workers."""
    _listeners.append(lambda entry: item.user_properties.append((_PROPERTY, entry)))
    try:
        return (yield)
    finally:
        _listeners.pop()


def pytest_terminal_summary(terminalreporter: Any) -> None:
    """One line for each theorem and outcome in each test, with the check that came closest."""
    groups: dict[tuple[str, ...], list[dict[str, Any]]] = {}
    for outcome in ("passed", "failed", "xfailed"):
        for report in terminalreporter.stats.get(outcome, []):
            for name, entry in getattr(report, "user_properties", ()):
                if name == _PROPERTY:
                    key = report.nodeid, entry["theorem"], entry["regret"], entry["outcome"]
                    groups.setdefault(key, []).append(entry)
    if groups:
        terminalreporter.section("regret bounds")
    for (test, theorem, regret, outcome), entries in sorted(groups.items()):
        closest = max(entries, key=lambda entry: entry["ratio"])
        checks = f" (closest of {len(entries)})" if len(entries) > 1 else ""
        terminalreporter.write_line(
            f"{outcome:<12} ratio {closest['ratio']:.3f}  {theorem} {regret} <= {closest['bound']}, "
            f"{closest['algorithm']}{checks}  {test.rpartition('::')[2]}"
        )
