"""PlantCLEF scale, on simulated embeddings; and two workers against one, on real photos."""

import os
import subprocess
import sys
import time
from statistics import median

from harness import HERE, WORK, model_for, python, rows_of, show, table_of
from speed import distinct_copies, identify

LARGE = WORK / "models" / "simulated-80000"


def step(*words):
    return python(HERE / "simulated.py", *words)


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


def validating():
    run = step("validate", LARGE)
    show(
        "Estimating and calibrating it (simulated)",
        ["Held out", "Seconds", "Peak MB"],
        [[run.json["held_out"], f"{run.json['seconds']:.0f}", f"{run.megabytes:.0f}"]],
    )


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


def workers():
    """Whole jobs. Both are started by torchrun, and it has as many cores as workers."""

    def rate(count):
        launch = [
            sys.executable,
            "-m",
            "torch.distributed.run",
            "--standalone",
            "--local-addr=127.0.0.1",
            f"--nproc-per-node={count}",
        ]
        words = [
            "identify",
            distinct_copies(1000),
            "-m",
            model_for("santa-cruz"),
            "-o",
            WORK / "answers.csv",
            "--force",
            "--no-cache",
        ]
        cores, started = sorted(os.sched_getaffinity(0))[:count], time.perf_counter()
        subprocess.run(
            [*launch, "-m", "florula", *words],
            check=True,
            capture_output=True,
            preexec_fn=lambda: os.sched_setaffinity(0, cores),
        )
        return 1000 / (time.perf_counter() - started)

    one, two = rate(1), rate(2)
    show(
        "Photos a second on 1,000 photos, a core a worker",
        ["Two workers", "One", "Ratio"],
        [[f"{two:.1f}", f"{one:.1f}", two / one]],
    )


if __name__ == "__main__":
    for name in sys.argv[1:] or ["fitting", "validating", "scoring", "one_photo", "workers"]:
        globals()[name]()
