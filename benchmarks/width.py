"""Every command that works on photos or models, and `identify` through each interface, on small and large inputs."""

import math
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from urllib.request import urlopen

from harness import WORK, florula, model_for, rows_of, show, table_of, write_rows
from phone_photos import photo_table
from scale import LARGE, simulated_table, step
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
        *through_interfaces(model_for("santa-cruz", "fast"), {"Small JPEG, with `fast`": distinct_copies(10_000)}),
        *through_interfaces(middle, small),
        *through_interfaces(LARGE, small),
    ]
    show("`identify`, in seconds", ["Species", "Photos", "Count", "Command line", "Python", "HTTP"], rows)


def _searches(folder):
    """The slowest of some species searches through the server."""
    with server(folder) as (_, port):
        addresses = [f"http://127.0.0.1:{port}/v1/species?q={words}" for words in ("", "a", "carex+ni", "zzz")]
        return max(seconds(lambda address=address: urlopen(address).read()) for address in addresses)


def _commands_on(table, recipe):
    """Seconds and peak memory. At most 10,000 of the photos are identified, and 149 real ones are added."""
    out, rows = WORK / "width", rows_of(table)
    asked, model = write_rows(WORK / "asked.csv", rows[:: math.ceil(len(rows) / 10_000)]), out / "model"
    small = model_for("santa-cruz", recipe)
    florula("identify", asked, "-m", small)  # fills the cache, where the photos are real
    commands = {
        "train": ["train", table, "-o", model, "--recipe", recipe],
        "check --report": ["check", table, "--recipe", recipe, "--report", out / "check.html"],
        "identify` to `.xlsx": ["identify", asked, "-m", model, "-o", out / "answers.xlsx"],
        "identify --report": ["identify", asked, "-m", model, "-o", out / "a.csv", "--report", out / "sheet.html"],
        "identify --format plantclef": ["identify", asked, "-m", model, "-o", out / "run.csv", "--format=plantclef"],
        "score": ["score", out / "run.csv", "--truth", asked],
        "evaluate --report": ["evaluate", asked, "-m", model, "--report", out / "report.html"],
        "add": ["add", table_of("prairie", "test"), "-m", model, "-o", out / "grown"],
        "combine": ["combine", model, small, "-o", out / "both"],
        "info": ["info", model],
    }
    florula("identify", table_of("prairie", "test"), "-m", small)
    for name, words in commands.items():
        run = florula(*words, *([] if name in {"score", "info"} else ["--force"]))
        yield f"`{name}`", f"{run.seconds:.1f} s, {run.megabytes / 1000:.1f} GB"
    yield "Species search over HTTP", f"{1000 * _searches(model):.0f} ms"


def commands():
    """With every embedding cached, so that what shows is each command's own work."""
    for title, make_table, recipe in (
        ("100 photos", partial(distinct_copies, 100), "fast"),
        ("10,000 photos", partial(distinct_copies, 10_000), "fast"),
        ("5,000 species (simulated)", partial(simulated_table, 10_000, 5_000), "default"),
        ("80,000 species (simulated)", partial(simulated_table, 160_000, 80_000), "default"),
    ):
        show("Commands, with embeddings cached", ["Command", title], list(_commands_on(make_table(), recipe)))


if __name__ == "__main__":
    for part in sys.argv[1:] or ["interfaces", "commands"]:
        globals()[part]()
