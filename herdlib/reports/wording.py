"""Counts and names as a reader sees them."""

LONGEST_NAME = 120


def counted(n: float, noun: str) -> str:
    return f"{round(n, 1):,.10g} {noun}{'' if n == 1 else 's'}"


def shortened(text: object, place: int | None = None) -> str:
    """On one line. `place` keeps two long names apart once they are cut."""
    line = " ".join(str(text).split())
    return line if len(line) <= LONGEST_NAME else f"{line[:LONGEST_NAME]}…{place or ''}"


def agent_name(name: object, place: int | None = None) -> str:
    return f"Agent {name}" if str(name).isdigit() else shortened(name, place)
