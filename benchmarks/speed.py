"""`identify` and `train` beside a plain timm loop. Florula's times are whole processes, with no cached embeddings."""

from itertools import cycle, islice
from statistics import median

from harness import WORK, florula, model_for, peer, python, record, rows_of, show, table_of, write_rows


def identify(photos, model):
    return florula("identify", photos, "-m", model, "-o", WORK / "answers.csv", "--force", "--no-cache")


def against_timm(table, precisions):
    """Photos a second. The peer's time is its loop alone, without its imports or loading."""
    model, count = model_for("santa-cruz"), len(rows_of(table))
    backbone = florula("info", model, "--json").json["recipe"]["backbone"]
    rates = {"default": count / identify(table, model).seconds}
    for precision in precisions:
        rates[precision] = count / float(peer("timm_loop", table, backbone, precision, WORK / "peer.csv").output)
    return rates


def distinct_copies(count):
    """The test photos over and over, each with different bytes after its end so that none is a cache hit."""
    rows = []
    for number, row in enumerate(islice(cycle(rows_of(table_of("santa-cruz", "test"))), count)):
        path = WORK / "copies" / f"{number}.jpg"
        if not path.exists():
            path.parent.mkdir(exist_ok=True)
            path.write_bytes((WORK / row["path"]).read_bytes() + b"%d" % number)
        rows.append(row | {"path": path, "observation_id": number})
    return write_rows(WORK / f"copies-{count}.csv", rows)


def main():
    model, train, test = model_for("santa-cruz"), table_of("santa-cruz", "train"), table_of("santa-cruz", "test")
    rows = []

    def compare(what, ours, theirs, unit):
        rows.append([what, f"{ours:.2f} {unit}", f"{theirs:.2f} {unit}", f"{ours / theirs:.2f}"])

    rates = against_timm(test, ["fp32", "bf16"])
    compare("`identify` against the timm loop in fp32", rates["default"], rates["fp32"], "photos/s")
    compare("The same against bf16 autocast", rates["default"], rates["bf16"], "photos/s")
    one = rows_of(test)[0]["path"]
    ours = median(identify(one, model).seconds for _ in range(7))
    compare(
        "One photo against `import torch, timm`",
        ours,
        median(python("-c", "import torch, timm").seconds for _ in range(7)),
        "s",
    )
    training = florula("train", train, "-o", WORK / "timed", "--force", "--no-cache")
    compare("`train` against `identify` of the same photos", training.seconds, identify(train, model).seconds, "s")
    small = model_for("santa-cruz", "fast")  # the smaller network makes any growth a larger share
    large_run, small_run = (identify(distinct_copies(count), small) for count in (10_000, 1_000))
    compare("Peak memory, 10,000 photos against 1,000 (`fast`)", large_run.megabytes, small_run.megabytes, "MB")
    show("Speed and memory", ["What", "Florula", "Against", "Ratio"], rows)
    record("speed", rates | {"fast": 10_000 / large_run.seconds})


if __name__ == "__main__":
    main()
