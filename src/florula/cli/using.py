"""The commands that use a model."""

from __future__ import annotations

import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from florula.api import verbs
from florula.cli import arguments as a
from florula.cli.printing import print_info, print_json, print_results, print_scores
from florula.progress import log

if TYPE_CHECKING:
    import polars as pl

_ERRORS_SHOWN = 20
Split = Annotated[str | None, typer.Option(help="train, val, test or all; test if there is one.")]


class _Listener:
    """Counts the results and, where they go to no file, prints them."""

    def __init__(self, top: int, prints: bool) -> None:
        self.top, self.prints = top, prints
        self.statuses: Counter[str] = Counter()
        self.failures = 0

    def __call__(self, table: pl.DataFrame) -> None:
        from florula.tables.writing import as_csv

        if self.prints and sys.stdout.isatty():
            print_results(table, self.top)
        elif self.prints:
            sys.stdout.buffer.write(as_csv(table, header=not self.statuses))
            sys.stdout.buffer.flush()
        self.statuses.update(table["status"])
        for error in table["error"].drop_nulls().head(max(_ERRORS_SHOWN - self.failures, 0)):
            log.warning("Could not read %s.", error)
        self.failures += table["error"].count()


@a.app.command()
def identify(
    inputs: Annotated[list[Path], typer.Argument(metavar="INPUT...", help="Photos, folders or tables.")],
    model: a.ModelPath,
    output: Annotated[Path | None, typer.Option("--output", "-o", help=".csv, .xlsx, .jsonl or .parquet.")] = None,
    top: Annotated[int, typer.Option(metavar="K", help="How many species to list.")] = 5,
    group: Annotated[
        Literal["folder", "all"] | None, typer.Option(help="Make each folder, or all photos, one observation.")
    ] = None,
    force: a.Force = False,
    columns: a.Columns = None,
    root: a.Root = None,
    device: a.Device = "auto",
    no_cache: a.NoCache = False,
) -> None:
    """Name the plants in photos."""
    options = a.shared(None, columns, root, device, no_cache)
    listener = _Listener(top, prints=output is None)
    verbs.load(model).identify_each(inputs, listener, top=top, group=group, output=output, force=force, **options)
    if output:
        log.info("Wrote %s: %s.", output, ", ".join(f"{n:,} {status}" for status, n in listener.statuses.most_common()))
    if listener.failures:
        log.warning("%d observations have a photo that could not be read.", listener.failures)
        raise typer.Exit(1)


@a.app.command()
def evaluate(
    data: a.Data,
    model: a.ModelPath,
    as_json: a.Json = False,
    split: Split = None,
    species_level: a.SpeciesLevel = None,
    columns: a.Columns = None,
    root: a.Root = None,
    device: a.Device = "auto",
    no_cache: a.NoCache = False,
) -> None:
    """Measure a model on labelled photos."""
    options = a.shared(species_level, columns, root, device, no_cache)
    (print_json if as_json else print_scores)(verbs.load(model).evaluate(data, split=split, **options).to_dict())


@a.app.command()
def score(
    run: Annotated[Path, typer.Argument(metavar="RUN", help="A run file: obsid;classid;probability;rank.")],
    truth: Annotated[Path, typer.Option(metavar="DATA", help="The true species; no photos are needed.")],
    as_json: a.Json = False,
    split: Split = None,
    species_level: a.SpeciesLevel = None,
    columns: a.Columns = None,
) -> None:
    """Score any system's PlantCLEF run file."""
    found = verbs.score(run, truth, split=split, species_level=species_level, columns=a.pairs(columns, "--column"))
    (print_json if as_json else print_scores)(found)


@a.app.command()
def info(
    folder: Annotated[Path | None, typer.Argument(metavar="MODEL", help="A model folder.")] = None,
    model: Annotated[Path | None, typer.Option("--model", "-m", hidden=True)] = None,
    as_json: a.Json = False,
) -> None:
    """Check a model's files, and show what it is."""
    if (path := folder or model) is None:
        raise typer.BadParameter("Give a model folder.")
    (print_json if as_json else print_info)(verbs.info(path))
