"""A small society, as a program that tests can interrupt. Arguments: URL OPTIONS [LARGEST_FILE]."""

import json
import signal
import sys

from herdlib.errors import HerdError
from herdlib.experiments.debate import Debate
from herdlib.experiments.loop import run
from herdlib.models import open_model
from herdlib.questions import Question
from herdlib.sampling import Decoding


def table(url, **options):
    questions = [Question(f"q{n}", f"Is {n} lucky?", ("yes", "no")) for n in range(20)]
    model = open_model("openai:mock", url, **options)
    return run(model, questions, {"all": Debate()}, agents=3, decoding=Decoding()).to_json()


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.default_int_handler)  # background jobs start deaf to it
    if len(sys.argv) > 3:
        import resource

        resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv[3]),) * 2)
    try:
        print(table(sys.argv[1], **json.loads(sys.argv[2])))
    except HerdError as error:
        sys.exit(f"Error: {error}")
