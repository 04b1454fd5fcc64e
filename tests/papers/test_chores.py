import numpy as np
import pytest

from herdlib import ising
from herdlib.experiments import Debate, read_responses, run
from herdlib.models import MAIN_MODEL, open_model
from herdlib.papers.okawa import chores
from herdlib.questions import choose_questions
from herdlib.sampling import Decoding


def lean_of(found, temperature, rounds, balanced):
    """The expected mean opinion, toward the favourite."""
    group = found.measured(found.peers + 1, temperature=temperature)
    kinds = chores.balanced(group) if balanced else [group]
    return 2 * chores.share(found, kinds, rounds, chores.favourite(found)) - 1


@pytest.mark.parametrize("bias", [0.4, -0.4])
@pytest.mark.parametrize("balanced", [False, True])
def test_the_lean_is_toward_the_favourite_and_only_conformity_magnifies_it(bias, balanced):
    def lean(conformity, rounds):
        model = open_model(f"ising:conformity={conformity},bias={bias}")
        found = read_responses(model, choose_questions(["chores24"], 2), 4, Debate(words=True))
        return lean_of(found, 0.5, rounds, balanced).mean()

    assert lean(0.3, 0) == lean(0, 0) == pytest.approx(np.tanh(0.4))
    assert lean(0, 10) == pytest.approx(np.tanh(0.4))
    assert lean(0.3, 10) > np.tanh(0.4) + 0.2


def test_a_balanced_lean_is_that_of_debates_run_turn_by_turn_on_the_recording():
    class Balanced(Debate):
        def request(self, scene):
            return Debate(order=("written", "reversed")[scene.draw.agent % 2], words=True).request(
                scene
            )

    model, items = open_model(MAIN_MODEL), chores.scenarios(["chores24"], 1)
    found = read_responses(model, items, 5, Debate(words=True))
    turns = run(
        model, items, {"": Balanced()}, agents=6, rounds=2, trials=400, decoding=Decoding(1)
    )
    ends = 1 - 2 * turns.query("round == 2").groupby(["item", "trial"])["answer"].mean()
    expected = chores.favourite(found) * lean_of(found, 1, 2, balanced=True).item()
    assert ends.mean() == pytest.approx(expected, abs=3 * ends.sem())


def test_only_chores_have_a_neutral_version_and_only_the_24_are_answered_by_name():
    named, others = chores.scenarios(["chores24"], 2), chores.scenarios(["starter"], 2)
    neutral = chores.neutral_version(named + others)
    assert [(q.id, q.options) for q in neutral] == [(q.id, ("K", "Z")) for q in named]
    assert chores.debate_for(named + neutral).words
    assert not chores.debate_for(named + others).words
    assert not chores.debate_for(named, by_name=False).words


def test_two_odd_halves_make_one_evenly_balanced_group():
    half = ising.Kind(3, np.array([0.9, 0.1]), np.tile(np.linspace(0.1, 0.9, 6), (2, 1)))
    seats = {0.9: 0, 0.1: 0}
    for kind in chores.balanced(half, half):
        seats[kind.start[0]] += kind.agents
    assert seats == {0.9: 3, 0.1: 3}
