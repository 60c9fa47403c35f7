"""The two papers' comparisons on the real photo sets. Finished runs are kept, so it can be stopped and started again.

papers.py [--size 299] [--epochs 30] [--jobs 1] [--device auto] [--weights FOLDER] [SET...]
"""

import argparse
import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import SETS, WORK, florula, record, show, table_of

parser = argparse.ArgumentParser()
parser.add_argument("sets", nargs="*", default=SETS)
parser.add_argument("--size", type=int, default=299)
parser.add_argument("--epochs", type=int, default=30)
parser.add_argument("--jobs", type=int, default=1, help="runs at once, for a large GPU")
parser.add_argument("--device", default="auto")
parser.add_argument("--precision", default="float", help="int8 adds a minute a network, and matters only on a CPU")
parser.add_argument("--weights", type=Path, help="a folder of BACKBONE.safetensors files, for use offline")
options = parser.parse_args()
HOME = WORK / f"papers-{options.size}-{options.epochs}"

# A few hundred photos make only a handful of steps an epoch at the papers' batch sizes of 128 and 512.
NEUON = {"size": options.size, "epochs": options.epochs, "batch": 16, "backbone": "inception_resnet_v2.tf_in1k"}
UPB = {"size": min(options.size, 227), "epochs": options.epochs, "batch": 32, "backbone": "resnet18.a1_in1k"}
# name: recipe, settings, the run that it starts from, and the only set that it applies to
RUNS = {
    "Inception-ResNet-v2, increased augmentation": ("neuon-2023", NEUON, None, None),
    "Inception-ResNet-v2, base augmentation": ("neuon-2023", NEUON | {"augmentation": "base"}, None, None),
    "Inception-v4, base augmentation": (
        "neuon-2023",
        NEUON | {"augmentation": "base", "backbone": "inception_v4.tf_in1k"},
        None,
        None,
    ),
    "Balanced batching": ("neuon-2023-balanced", NEUON, None, "santa-cruz"),
    "Organ models": ("neuon-2023-organs", NEUON, None, "prairie"),
    "UPB, constant rate": ("upb-2017", UPB, None, None),
    "Dictionary": ("neuon-2023-dictionary", {"epochs": 0}, "Inception-ResNet-v2, increased augmentation", None),
    "UPB, then halved each epoch": (
        "upb-2017-halved",
        {"batch": 32, "epochs": min(options.epochs, 10)},
        "UPB, constant rate",
        None,
    ),
}
ENSEMBLE = [*list(RUNS)[:3], "Dictionary"]


def folder(name, run):
    return HOME / f"{name}-{''.join(filter(str.isalnum, run))}"


def train(name, run):
    if run == "Ensemble":
        return florula("combine", *(folder(name, member) for member in ENSEMBLE), "-o", folder(name, run))
    recipe, settings, start, _ = RUNS[run]
    settings = settings | {"validation_share": 0, "precision": options.precision, "reference_photos": 0}
    if start:
        settings["start_from"] = folder(name, start)
    elif options.weights:
        settings["weights"] = options.weights / f"{settings['backbone']}.safetensors"
    changes = [f"--set={key}={value}" for key, value in settings.items()]
    return florula(
        "train",
        table_of(name, "train"),
        "-o",
        folder(name, run),
        "--recipe",
        recipe,
        "--device",
        options.device,
        *changes,
    )


def scores(job):
    name, run = job
    saved = folder(name, run).with_suffix(".json")
    if not saved.exists():
        if not folder(name, run).exists():
            train(name, run)
        saved.write_text(
            florula(
                "evaluate", table_of(name, "test"), "-m", folder(name, run), "--json", "--device", options.device
            ).output
        )
    return json.loads(saved.read_text())


def main():
    found = {}
    phases = [run for run in RUNS if not RUNS[run][2]], [run for run in RUNS if RUNS[run][2]], ["Ensemble"]
    with ThreadPoolExecutor(options.jobs) as pool:
        for phase in phases:
            jobs = [
                (name, run)
                for run in phase
                for name in options.sets
                if run == "Ensemble" or RUNS[run][3] in (None, name)
            ]
            found |= zip(jobs, pool.map(scores, jobs), strict=True)
    rows = []
    for run in [*RUNS, "Ensemble"]:
        metric = "mrr" if run.startswith("UPB") else "ma_mrr"
        rows.append([run, metric, *(found[name, run][metric] if (name, run) in found else "" for name in options.sets)])
    show(
        f"The papers' comparisons at {options.size} px and {options.epochs} epochs",
        ["Run", "Metric", *options.sets],
        rows,
    )
    record("papers", {" / ".join(job): figures for job, figures in found.items()})


main()
