"""Every command, and `identify` through each interface, on small and large inputs."""

import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import WORK, florula, model_for, rows_of, show, write_rows
from phone_photos import photo_table
from scale import LARGE, step
from serving import post, seconds, server
from speed import distinct_copies, identify

import florula as library


def through_interfaces(folder, tables):
    """Seconds through the command line (a whole process), Python (a warm model) and HTTP (four clients)."""
    model = library.load(folder)
    with server(folder) as (_, port), ThreadPoolExecutor(4) as clients:
        for name, table in tables.items():
            photos = [Path(row["path"]).read_bytes() for row in rows_of(table)]
            model.identify(photos[0], cache=False), post(port, photos[0])
            times = [
                identify(table, folder).seconds,
                seconds(lambda table=table: model.identify(table, cache=False)),
                seconds(lambda photos=photos: list(clients.map(lambda photo: post(port, photo), photos))),
            ]
            yield [f"{len(model.species):,}", name, len(photos), *(f"{time:.2f}" for time in times)]


def interfaces():
    small = {"Small JPEG": photo_table(1, size=None), "Small JPEG ": photo_table(100, size=None)}
    others = {
        "Small HEIC": photo_table(100, "heic", None),
        "12 MP JPEG": photo_table(1),
        "12 MP JPEG ": photo_table(100),
        "12 MP HEIC": photo_table(1, "heic"),
        "12 MP HEIC ": photo_table(20, "heic"),
    }
    middle = WORK / "models" / "simulated-5000"
    for folder, species in ((middle, 5_000), (LARGE, 80_000)):
        if not folder.exists():
            step("fit", 7 * species, species, folder)
    rows = [
        *through_interfaces(model_for("santa-cruz"), small | others),
        *through_interfaces(middle, small),
        *through_interfaces(LARGE, small),
    ]
    show("`identify`, in seconds", ["Species", "Photos", "Count", "Command line", "Python", "HTTP"], rows)


def commands():
    """With `fast` and every embedding cached, so that what shows is each command's own work."""
    model, times = model_for("santa-cruz", "fast"), {}
    for count in (100, 10_000):
        table, out = distinct_copies(count), WORK / "width"
        florula("identify", table, "-m", model)
        truth = write_rows(WORK / "truth.csv", rows_of(table))
        for name, words in {
            "identify": ["identify", table, "-m", model, "-o", out / "a.xlsx"],
            "identify --format plantclef": [
                "identify",
                table,
                "-m",
                model,
                "-o",
                out / "run.csv",
                "--format",
                "plantclef",
            ],
            "evaluate --report": ["evaluate", table, "-m", model, "--report", out / "r.html"],
            "train": ["train", table, "-o", out / "m", "--recipe", "fast"],
            "add": ["add", table, "-m", model, "-o", out / "grown"],
            "check --report": ["check", table, "--recipe", "fast", "--report", out / "c.html"],
            "combine": ["combine", model, out / "m", "-o", out / "both"],
            "score": ["score", out / "run.csv", "--truth", truth],
            "info": ["info", out / "m"],
        }.items():
            run = florula(*words, *([] if name in {"score", "info"} else ["--force"]))
            times.setdefault(name, []).append(f"{run.seconds:.1f}")
    show(
        "Seconds, with embeddings cached",
        ["Command", "100 photos", "10,000"],
        [[f"`{name}`", *found] for name, found in times.items()],
    )


if __name__ == "__main__":
    for part in sys.argv[1:] or ["interfaces", "commands"]:
        globals()[part]()
