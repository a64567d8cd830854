"""Read text like "FTPL(Frechet(2))" into the value that it names, without running it."""

import ast
import inspect
from collections.abc import Callable, Mapping
from typing import Any

import sympy

from theory.exact.parameters import suggestion, whole
from theory.exact.syntax import shorten, source_of, syntax_tree

MOST_CALL_CHARACTERS = 100_000
MOST_LIST_ITEMS = 1_000_000


def read_call(text: str, constructors: Mapping[str, Callable[..., Any]]) -> Any:
    """Build the value that text like "FTPL(Frechet(2), scale=sqrt(T))" names. Only `constructors` are called."""
    tree, source = syntax_tree(text, MOST_CALL_CHARACTERS)

    room = MOST_LIST_ITEMS

    def repeated(items: Any, times: int) -> list[Any]:
        nonlocal room
        room -= times * (len(items) if times > 1 else 0)
        if not isinstance(items, list) or room < 0 or (times > 1 and any(isinstance(i, list) for i in items)):
            raise ValueError(
                f"cannot read {shorten(text)}: join and repeat only lists of up to {MOST_LIST_ITEMS:,} numbers"
            )
        return items * times

    def is_made(node: ast.expr) -> bool:
        """Whether it ends in a call of one of the constructors."""
        if isinstance(node, ast.BinOp):
            return is_made(node.right)
        return isinstance(node, ast.Call) and getattr(node.func, "id", None) in constructors

    def argument(node: ast.expr) -> Any:
        match node:
            case ast.Call(func=ast.Name(id=name)) | ast.Name(id=name) if name in constructors:
                return call(node)
            case ast.Call(func=ast.Name(id=name)) if name[0].isupper() and not hasattr(sympy, name):
                return call(node)
            case ast.List() | ast.Tuple():
                return [argument(item) for item in node.elts]
            case ast.BinOp(op=ast.Mult(), left=ast.List()):
                return repeated(
                    argument(node.left), whole(source_of(node.right, source), "a repeat", 0, MOST_LIST_ITEMS)
                )
            case ast.BinOp(op=ast.Add(), right=ast.List() | ast.BinOp(left=ast.List())):
                return repeated(argument(node.left), 1) + argument(node.right)
            case ast.BinOp(op=ast.Add() | ast.Mult()) if is_made(node.right):
                left, right = argument(node.left), argument(node.right)
                try:
                    return left + right if isinstance(node.op, ast.Add) else left * right
                except TypeError:
                    raise ValueError(f"cannot read {shorten(text)}: only regularisers add and take weights") from None
            case ast.Constant(value=None | bool() | str()):
                return node.value
        return source_of(node, source)  # a formula: the constructor parses it

    def call(node: ast.expr) -> Any:
        if isinstance(node, ast.Name):
            node = ast.Call(node, [], [])
        if not (isinstance(node, ast.Call) and isinstance(node.func, ast.Name)):
            raise ValueError(f"cannot read {shorten(text)}: write a call, such as {next(iter(constructors))}(...)")
        name = node.func.id
        if name not in constructors:
            raise ValueError(f"{shorten(name)} is unknown; {suggestion(name, constructors)}")
        args = [argument(item) for item in node.args]
        kwargs = {str(keyword.arg): argument(keyword.value) for keyword in node.keywords}
        signature = inspect.signature(constructors[name])
        try:
            signature.bind(*args, **kwargs)
        except TypeError as error:
            raise ValueError(f"{name} takes ({', '.join(signature.parameters)}): {error}") from None
        if len(kwargs) < len(node.keywords):
            raise ValueError(f"{name} is given the same parameter twice in {shorten(text)}")
        return constructors[name](*args, **kwargs)

    try:
        return call(tree)
    except RecursionError:
        raise ValueError(f"{shorten(text)} is nested too deeply") from None
