"""Their sheet as a turns table, and the results that ship of it.

To remake those: herdlib record becker
"""

from dataclasses import asdict
from pathlib import Path

import pandas as pd

from herdlib import measures
from herdlib.errors import HerdError
from herdlib.ising import fit_potts
from herdlib.logs import read_log
from herdlib.papers.shipped import Shipped
from herdlib.questions.downloads import Remote, data_folder, downloaded

REPOSITORY = "joshua-a-becker/crowd-classification-problem"
COMMIT = "e6c541d7543ff365f9f58ca7b573b5b23dd918f8"
FOLDER = "crowd_classification"
SHEET = "Data/Crowd Classification Problem - Main Experiment Data.csv"
RESULTS = Shipped("becker_results.json", 1, "becker")


def read_records(sheet: Path | None = None) -> pd.DataFrame:
    """From `sheet`, from a copy under HERDLIB_DATA, or downloaded. It is read as any log is."""
    data = data_folder()
    copies = sorted((data / FOLDER).rglob("*[Mm]ain?[Ee]xperiment*.csv")) if data else []
    remote = Remote("github", f"{REPOSITORY}/{COMMIT}", (SHEET,))
    return read_log(sheet or (copies or downloaded("Becker et al.'s sheet", remote, FOLDER))[0])


def summarise(turns: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """`forces` has two fits of conformity × peers."""
    conformity, force = measures.class_conformity(measures.with_changes(turns), cluster="item")
    if pd.isna(force.low):
        raise HerdError(f"These answers give no fit. Give {SHEET} of github.com/{REPOSITORY}.")
    peers, rival = force.value / conformity.value, fit_potts(turns).conformity
    fits = {"as a class": force, "as a debate": rival.times(peers)}
    forces = pd.DataFrame({"fit": name, **asdict(fit)} for name, fit in fits.items())
    return {"forces": forces.drop(columns=["missing", "p"])}


def remake(file: Path | None) -> None:
    """Remake the results on Becker et al.'s people, from `file` or a download."""
    RESULTS.write(summarise(read_records(file)), f"github.com/{REPOSITORY} at {COMMIT}")
