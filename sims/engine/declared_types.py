"""The source of a helper that is marked `@numba.njit`, with the conversions that its signature asks for."""

from types import FunctionType
from typing import Any

from numba import types
from numba.np.numpy_support import as_dtype


def source_of_helper(helper: Any) -> FunctionType:
    """A plain function that computes what the helper does. `int64(float64)` truncates, though its body does not."""
    function: FunctionType = helper.py_func
    if helper._can_compile or len(helper.nopython_signatures) != 1 or function.__defaults__:
        return function
    signature = helper.nopython_signatures[0]
    scope: dict[str, Any] = {"__name__": function.__module__, "_body": function}

    def converted(text: str, kind: Any) -> str:
        if not isinstance(kind, types.Number | types.Boolean):
            return text
        scope[f"_{kind}"] = {types.int64: int, types.float64: float}.get(kind, as_dtype(kind).type)
        return f"_{kind}({text})"

    # It is written out because numba cannot pass keywords on through **arguments.
    names = function.__code__.co_varnames[: len(signature.args)]
    call = f"_body({', '.join(map(converted, names, signature.args))})"
    wrapper: FunctionType = eval(f"lambda {', '.join(names)}: {converted(call, signature.return_type)}", scope)
    return wrapper
