"""Other versions of the libraries than those in constraints.txt: Colab's, and the lowest.

Two chapters stand for the book. Pass --all-chapters to run every one on Colab's versions.
"""

import json
import os
import re
import shutil
import sys
from importlib.metadata import distributions

import nbformat
import pytest
from nbclient import NotebookClient

from tests.helpers import ROOT, herdlib, uv

# What Herd or the kernel uses of googlecolab/backend-info's pip-freeze.gpu.txt, at 003ff57. Colab
# has Python 3.13 (set UV_PYTHON to test that), and networkx 3.7, which needs more than 3.11.
COLAB = """
anywidget==0.9.21 chardet==5.2.0 click==8.5.0 filelock==4.2.4 httpx==0.28.1 huggingface_hub==1.33.0
ipykernel==6.17.1 ipython==7.34.0 ipywidgets==7.7.1 jinja2==3.1.6 jupyter_client==7.4.9
matplotlib==3.10.0 nbformat==5.11.1 numpy==2.1.3 openai==2.54.0 openpyxl==3.1.5 pandas==2.2.3
pillow==11.3.0 platformdirs==4.13.6 psutil==5.9.5 pyarrow==23.0.1 pydantic==2.14.1
python-dateutil==2.9.0.post0 pyyaml==6.0.3 requests==2.32.4 scipy==1.16.3 statsmodels==0.15.0
sympy==1.14.0 tqdm==4.67.3 traitlets==5.7.1
""".split()  # noqa: SIM905
CHAPTERS = ["preliminaries", "your_logs"]
LOG = "item,agent,round 1,round 2,gold\n1,Zoë,A,B,A\n1,Renée,B,B,A\n2,Zoë,A,A,A\n2,Renée,B,A,A\n"


@pytest.fixture
def python(tmp_path, monkeypatch):
    """That of a new, empty environment. It stands in a folder with a log as Excel saves it."""
    uv("venv", "--python", os.environ.get("UV_PYTHON", sys.executable), tmp_path / "env")
    (tmp_path / "log.csv").write_text(LOG, "cp1252")
    monkeypatch.delenv("PYTHONPATH", raising=False)
    return shutil.which("python", path=tmp_path / "env" / ("Scripts" if os.name == "nt" else "bin"))


def versions_in(folder):
    paths = [str(path) for path in folder.glob("env/**/site-packages")]
    return {found.name.lower(): found.version for found in distributions(path=paths)}


def output_of(*arguments, **settings):
    result = herdlib(*arguments, **settings)
    assert result.returncode == 0, result.stdout[-3000:] + result.stderr[-3000:]
    return result.stdout


def run_tests(python, *arguments, **env):
    plain = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", **env}
    output_of(
        "-q", "-p", "no:cacheprovider", *arguments, command=[python, "-m", "pytest"], env=plain
    )


def test_student_notebooks_run_on_colabs_versions(python, tmp_path, monkeypatch, pytestconfig):
    uv("pip", "install", "--python", python, *COLAB, "networkx", "pip")
    before = versions_in(tmp_path)
    kernel = tmp_path / "kernels" / "colab" / "kernel.json"
    kernel.parent.mkdir(parents=True)
    argv = [python, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    kernel.write_text(json.dumps({"argv": argv, "display_name": "Colab"}), "utf-8")
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))

    book, here = tmp_path / "book", {"PYTHONPATH": str(ROOT)}
    output_of("init", book)
    config = (book / "_config.yml").read_text("utf-8")
    (book / "_config.yml").write_text(config.replace('url: ""', "url: https://host/o/r"), "utf-8")
    output_of("build", "--student", cwd=book, env=here)
    paths = sorted(book.glob("_build/student/notebooks/*.ipynb"))
    paths = [p for p in paths if p.stem in CHAPTERS or pytestconfig.getoption("all_chapters")]
    assert len(paths) >= len(CHAPTERS)

    code = nbformat.v4.new_code_cell
    cells = [code("import matplotlib.pyplot, requests")]  # as Colab has, before the first cell
    for path in paths:
        cells += [code("%reset -f"), *nbformat.read(path, 4).cells]
    for number, cell in enumerate(cells):
        cell.update(id=str(number), source=cell.source.replace("git+https://host/o/r", str(ROOT)))
    cells.append(code("from herdlib.logs import read_log\nprint(read_log('log.csv'))"))
    notebook = nbformat.v4.new_notebook(cells=cells)
    NotebookClient(notebook, kernel_name="colab", timeout=600).execute(cwd=tmp_path)

    assert "Zoë" in notebook.cells[-1].outputs[-1].text
    # To replace any other would need a restart, or break Colab's own kernel.
    assert dict(before.items() - versions_in(tmp_path).items()) == {"chardet": "5.2.0"}


def test_the_base_install_works_on_the_lowest_versions_declared(python, tmp_path):
    uv("pip", "install", "--python", python, "--resolution", "lowest-direct", "-e", ROOT)
    uv("pip", "install", "--python", python, "pytest", "hypothesis")
    assert versions_in(tmp_path)["numpy"].startswith("2.0.")
    output_of("run", "preliminaries", "--out", tmp_path, command=[python, "-m", "herdlib"])
    assert (tmp_path / "html/notebooks/preliminaries.html").is_file()
    run_tests(python, "--quick", "tests/tables", "tests/server/test_readings.py")


def test_the_model_families_load_on_the_lowest_transformers_declared(tmp_path):
    """torch stays as it is, since another would take gigabytes."""
    declared = (ROOT / "pyproject.toml").read_text("utf-8")
    lowest = re.findall(r'"((?:transformers|accelerate)>=[\d.]+)"', declared)
    pins = [bound.replace(">=", "==") for bound in lowest]
    older = ["huggingface_hub<2", "kernels<0.11", "tokenizers<0.23"]  # which it needs
    uv("pip", "install", "--no-deps", "--target", tmp_path, *pins, *older)
    run_tests(sys.executable, "tests/models/test_families.py", PYTHONPATH=str(tmp_path))
