"""`florula serve` on loopback: throughput, latency, and a bounded run of good and bad requests."""

import http.client
import json
import re
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import psutil
from harness import model_for, rows_of, show, table_of
from speed import identify

import florula

TEST = table_of("santa-cruz", "test")
PHOTOS = [Path(row["path"]).read_bytes() for row in rows_of(TEST)]


@contextmanager
def server(model):
    command = [sys.executable, "-m", "florula", "serve", "-m", model, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield psutil.Process(process.pid), int(re.search(r":(\d+)/", process.stdout.readline())[1])
        finally:
            process.terminate()


def post(port, *photos, query=""):
    parts = [
        b'--x9\r\nContent-Disposition: form-data; name="images"; filename="a"\r\n\r\n%s\r\n' % photo for photo in photos
    ]
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=120)
    connection.request(
        "POST",
        f"/v1/identify{query}",
        b"".join([*parts, b"--x9--\r\n"]),
        {"Content-Type": "multipart/form-data; boundary=x9"},
    )
    reply = connection.getresponse()
    content = json.loads(reply.read())
    connection.close()
    return reply.status, content


def seconds(work, *arguments):
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def speed():
    folder = model_for("santa-cruz")
    command_rate = len(PHOTOS) / identify(TEST, folder).seconds
    model = florula.load(folder)
    with server(folder) as (_, port), ThreadPoolExecutor(8) as clients:
        post(port, PHOTOS[0]), model.identify(PHOTOS[0], cache=False)
        rate = len(PHOTOS) / seconds(lambda: list(clients.map(lambda photo: post(port, photo), PHOTOS)))
        over_http = 1000 * median(seconds(post, port, photo) for photo in PHOTOS[:40])
    in_python = 1000 * median(seconds(lambda p: model.identify(p, cache=False), photo) for photo in PHOTOS[:40])
    pairs = {
        "Photos a second with eight clients, against `florula identify`": (rate, command_rate),
        "Milliseconds a request, against a warm `model.identify`": (over_http, in_python),
    }
    show(
        "Serving",
        ["What", "Server", "Against", "Ratio"],
        [[what, f"{a:.1f}", f"{b:.1f}", f"{a / b:.2f}"] for what, (a, b) in pairs.items()],
    )


def soak():
    folder = model_for("santa-cruz", "fast")
    expected = florula.load(folder).identify(PHOTOS, cache=False).select("species_1", "probability_1").rows()

    def ask(number):
        index = number % len(PHOTOS)
        photo = PHOTOS[index]
        if number % 5 == 4:
            kind = number // 5 % 5
            photos = [[photo[: len(photo) // 2]], [b"junk"], [photo] * 6, [], [photo]][kind]
            return f"bad, {post(port, *photos, query='?top=0' * (kind == 4))[0]}"
        status, reply = post(port, photo)
        first = reply["candidates"][0] if status == 200 else {}
        is_its_own = (
            first.get("species") == expected[index][0] and abs(first["probability"] - expected[index][1]) < 1e-3
        )
        return f"good, {status}" + ("" if is_its_own else ", wrong answer")

    outcomes, megabytes = Counter(), []
    with server(folder) as (process, port), ThreadPoolExecutor(8) as clients:
        for start in range(0, 2000, 500):
            outcomes.update(clients.map(ask, range(start, start + 500)))
            megabytes.append(f"{process.memory_info().rss / 1e6:.0f}")
    show(
        "2,000 requests to a `fast` model",
        ["Outcome", "Count"],
        [*outcomes.items(), ["MB after each 500", ", ".join(megabytes)]],
    )


if __name__ == "__main__":
    speed()
    soak()
