"""Who listens to whom, and who has a bias. widgets/cooling_model.js mirrors this file."""

import math
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import NDArray

from herdlib.errors import HerdError

if TYPE_CHECKING:  # scoring a log starts sooner without it
    import networkx as nx

Layout = Literal["lattice", "all-to-all"]

ONSAGER = 2 / math.log(1 + math.sqrt(2))


def peer_graph(layout: Layout, agents: int) -> "nx.Graph":
    """Everyone linked to everyone, or a near-square grid with open edges, filled row by row."""
    import networkx as nx

    if layout == "all-to-all":
        return nx.complete_graph(agents)
    width = math.ceil(math.sqrt(agents))
    graph = nx.empty_graph(agents)
    graph.add_edges_from((i, i + 1) for i in range(agents - 1) if (i + 1) % width)
    graph.add_edges_from((i, i + width) for i in range(agents - width))
    return graph


def random_graph(agents: int, density: float, seed: int = 0) -> "nx.Graph":
    """Each pair is linked with the chance `density`, which is Okawa's rho."""
    import networkx as nx

    if not 0 <= density <= 1:
        raise HerdError(f"The density is {density}. Give a number from 0 to 1.")
    return nx.fast_gnp_random_graph(agents, density, seed)


def mostly_biased(agents: int, bias: float) -> NDArray[np.float64]:
    """`bias` for seven agents in every ten, spread evenly, and 0 for the rest."""
    return np.asarray(bias * np.diff(7 * np.arange(agents + 1) // 10), dtype=float)


def critical_temperature(layout: Layout, agents: int, conformity: float) -> float:
    """Below this a large group locks in.

    All-to-all, it is conformity times the number of peers. On a square lattice it is
    2.269 times conformity (Onsager, 1944), well below the 4 that counting peers would give.
    """
    return conformity * (agents - 1 if layout == "all-to-all" else ONSAGER)
