"""Lets the pytest plugin hear of each `assert_bound`, without either importing the other."""

import sys
from collections.abc import Callable
from typing import Any

# Whichever of the two is imported first leaves the list where the other finds it.
listeners: list[Callable[[dict[str, Any]], None]] = vars(sys).setdefault("_regretcheck_listeners", [])
