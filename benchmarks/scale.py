"""PlantCLEF scale, on simulated embeddings; and two workers against one, on real photos."""

import os
import sys
from statistics import median

from harness import HERE, WORK, florula, model_for, python, rows_of, show, table_of
from speed import distinct_copies, identify

LARGE = WORK / "models" / "simulated-80000"


def step(*words):
    return python(HERE / "simulated.py", *words)


def simulated_table(photos, species):
    table = WORK / f"simulated-{photos}" / "photos.csv"
    step("data_set", photos, species, table)
    return table


def fitting():
    runs = {592_258: step("fit", 592_258, 80_000, LARGE), 4_000_000: step("fit", 4_000_000)}
    rows = [
        [f"{n:,}", f"{r.json['seconds']:.0f}", f"{1e6 * r.json['seconds'] / n:.0f}", f"{r.megabytes:.0f}"]
        for n, r in runs.items()
    ]
    show(
        "Fitting the default head for 80,000 species (simulated)",
        ["Embeddings", "Seconds", "Microseconds each", "Peak MB"],
        rows,
    )


def training():
    """Everything but the network: reading the table, hashing the files, fitting, validating, calibrating and saving."""
    run = florula("train", simulated_table(592_258, 80_000), "-o", WORK / "timed", "--force")
    row = [f"{run.seconds:.0f}", f"{run.megabytes:.0f}"]
    show("The whole of `train` on 592,258 cached embeddings (simulated)", ["Seconds", "Peak MB"], [row])


def scoring():
    ours, theirs = step("score", LARGE), step("score_in_torch", LARGE)
    ratio = theirs.json["seconds"] / ours.json["seconds"]
    row = [
        f"{ours.json['seconds']:.1f}",
        f"{theirs.json['seconds']:.1f}",
        f"{ratio:.2f}",
        f"{theirs.json['same']:.2%}",
        f"{ours.megabytes:.0f}",
    ]
    show(
        "Top 30 of 80,000 for 26,868 observations (simulated)",
        ["Florula, s", "torch, s", "Ratio", "Same first answer", "Peak MB"],
        [row],
    )


def one_photo():
    photo = rows_of(table_of("santa-cruz", "test"))[0]["path"]
    large, small = (
        median(identify(photo, model).seconds for _ in range(5)) for model in (LARGE, model_for("santa-cruz"))
    )
    show(
        "Whole process for one photo", ["80,000 species, s", "51 species, s", "Ratio"], [[large, small, large / small]]
    )


def _rate_under_torchrun(workers, photos):
    """A whole job, with as many cores as workers."""
    launch = ["-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1", f"--nproc-per-node={workers}"]
    words = distinct_copies(photos), "-m", model_for("santa-cruz"), "-o", WORK / "answers.csv", "--force", "--no-cache"
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(cores)[:workers])
    seconds = python(*launch, "-m", "florula", "identify", *words).seconds
    os.sched_setaffinity(0, cores)
    return photos / seconds


def workers():
    rows = []
    for photos in (1000, 3000):
        one, two = (_rate_under_torchrun(count, photos) for count in (1, 2))
        rows.append([photos, f"{two:.1f}", f"{one:.1f}", two / one])
    show("Photos a second, a core a worker", ["Photos", "Two workers", "One", "Ratio"], rows)


if __name__ == "__main__":
    for name in sys.argv[1:] or ["fitting", "training", "scoring", "one_photo", "workers"]:
        globals()[name]()
