import subprocess
import sys

AGENT_WITH_A_LOG = """
from herdlib.base.garbage import collect_seldom
collect_seldom()

class Agent:
    def __init__(self):
        self.itself, self.log = self, open("log.txt", "w")

agent = Agent()
agent.log.write("kept")
"""


def test_a_users_open_log_is_written_at_exit(tmp_path):
    subprocess.run([sys.executable, "-c", AGENT_WITH_A_LOG], cwd=tmp_path, check=True)
    assert (tmp_path / "log.txt").read_text("utf-8") == "kept"
