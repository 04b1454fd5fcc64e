"""Making the recordings that the package ships."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import pandas as pd

from herdlib.base.progress import notice
from herdlib.errors import HerdError
from herdlib.models import Model, open_model, open_recording, recordings
from herdlib.models.recordings import Recording, write_recording
from herdlib.models.withheld import withhold
from herdlib.questions import choose_questions
from herdlib.recording.recipes import RECIPES


def record(name: str, base_url: str | None = None) -> None:
    """Remake a recording. One that was interrupted goes on from where it stopped."""
    served = RECIPES[name].model.startswith("openai:")
    if served and not base_url:
        raise HerdError(f"{name} is made on a llama.cpp server. Give its --base-url.")
    model = _open(RECIPES[name].model, base_url if served else None)
    (_in_shards if RECIPES[name].questions else _whole)(name, model)


def recorded_outcomes(name: str) -> pd.DataFrame:
    """A planned study's table of outcomes, replayed from as much as is recorded."""
    recipe, model = RECIPES[name], open_recording(name)
    count = model.recordings[0].questions
    pools = (choose_questions([source], count) for source in recipe.sources)
    tables: list[pd.DataFrame] = [recipe.design(model, pool) for pool in pools]
    return pd.concat(tables, ignore_index=True)


@cache
def _open(spec: str, base_url: str | None) -> Model:
    # One call at a time keeps a server's cached prefix. A low label mass is a result here.
    options = {"min_label_mass": 0} | ({"concurrency": 1} if base_url else {})
    return open_model(spec, base_url, False, **options)


def _whole(name: str, model: Model) -> None:
    pools = [choose_questions([source], allow_open=True) for source in RECIPES[name].sources]
    _save(name, model, *_ask(name, model, pools))


def _in_shards(name: str, model: Model) -> None:
    """A shard is the next questions of each source's sample. The recording is whole after each, so
    it can be used as it stands, and go on from its own folder on another machine."""
    recipe, saved = RECIPES[name], Recording(recordings.RECORDINGS / name)
    results, replies, done = {}, {}, 0
    if saved.folder.exists():
        if saved.questions == recipe.questions:
            notice(f"{name} is whole. To make it anew, delete {saved.folder}.")
            return
        if saved.manifest["identity"] != model.backend.identity:
            raise HerdError(
                f"{name} was begun on {saved.manifest['identity']}, and this machine has "
                f"{model.backend.identity}. Fetch that revision, or delete {saved.folder}."
            )
        results, replies, done = saved.results, saved.replies, saved.questions or 0
    for start in range(done, recipe.questions or 0, recipe.shard):
        count = min(start + recipe.shard, recipe.questions or 0)
        before = choose_questions(recipe.sources, start, allow_open=True)
        shard = [
            [q for q in choose_questions([source], count, allow_open=True) if q not in before]
            for source in recipe.sources
        ]
        read, written = _ask(name, model, shard)
        results, replies = results | read, replies | written
        _save(name, model, results, replies, questions=count, planned=recipe.questions)
        notice(f"{name} has {count} of {recipe.questions} questions from each source.")


def _ask(name: str, model: Model, pools: Sequence[Sequence[Any]]) -> tuple[Any, Any]:
    model.served.clear()
    model.written.clear()
    for questions in filter(None, pools):
        RECIPES[name].design(model, questions)
    return withhold(model.served, model.written)


def _save(name: str, model: Model, results: Any, replies: Any, **progress: Any) -> None:
    recipe = RECIPES[name]
    cells = " ".join(str(recipe.design.__doc__).split())
    server = " --base-url URL" if recipe.model.startswith("openai:") else ""
    write_recording(
        recordings.RECORDINGS / name,
        results,
        replies,
        model=recipe.model,
        identity={k: v for k, v in model.backend.identity.items() if k != "base_url"},
        design={"sources": recipe.sources, "cells": cells, **progress},
        command=f"herdlib record {name}{server}",
    )
