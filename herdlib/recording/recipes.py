"""Every recording that the package ships, by the name of its folder."""

from herdlib.recording import audits, cho, okawa, studies, zhang
from herdlib.recording.okawa import compared_responses
from herdlib.recording.zhang import (
    brief_debates,
    brief_open_tasks,
    brief_tree,
    open_tasks,
    reasoned_tree,
)

__all__ = [
    "RECIPES",
    "brief_debates",
    "brief_open_tasks",
    "brief_tree",
    "compared_responses",
    "open_tasks",
    "reasoned_tree",
]

RECIPES = cho.RECIPES | okawa.RECIPES | zhang.RECIPES | audits.RECIPES | studies.RECIPES
