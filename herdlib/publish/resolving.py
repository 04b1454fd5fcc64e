"""The line after a parameters cell, which gives plain papermill the checks of `herdlib run`."""

from typing import Any


def resolve_parameters(namespace: dict[str, Any]) -> None:
    """Give each parameter its type, or refuse it. Call it with `globals()`."""
    from herdlib.publish.chapters import Typed, checked, parameters_in

    declared = next(filter(None, map(_declared_in, reversed(namespace["In"]))), "")
    known = parameters_in(declared)
    given = {name: namespace[name] for name in known}
    typed = {name: Typed(v) if isinstance(v, str) else v for name, v in given.items()}
    namespace.update(checked(known, typed))


def _declared_in(cell: str) -> str:
    import ast

    try:
        body = ast.parse(cell).body
    except SyntaxError:
        return ""
    return cell if body and all(isinstance(node, ast.AnnAssign) for node in body) else ""
