"""The commands that make a model."""

import os
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from florula.api import verbs
from florula.api.model import Model
from florula.api.options import Options
from florula.cli import arguments as a
from florula.cli.printing import print_estimate, print_scores, print_table
from florula.errors import FlorulaError

Settings = Annotated[list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a recipe setting.")]


def _settings(texts: list[str] | None) -> dict[str, Any]:
    from florula.training.recipe import parse_value

    return {key: parse_value(value) for key, value in a.pairs(texts, "--set").items()}


def _report(model: Model, path: Path) -> None:
    print(f"Saved {path}: {len(model.species):,} species from {model.photos:,} photos.")
    print_estimate(model.estimate)


@a.photo_command()
def train(
    options: Options,
    data: a.Data,
    output: a.NewModel,
    recipe: a.RecipeName = "default",
    settings: Settings = None,
    backbone: a.Backbone = None,
    taxonomy: a.Taxonomy = None,
    force: a.Force = False,
) -> None:
    """Build a model from labelled photos."""
    chosen = _settings(settings)
    _report(
        verbs.train(
            data, output, recipe=recipe, backbone=backbone, settings=chosen, taxonomy=taxonomy, force=force, **options
        ),
        output,
    )


@a.photo_command()
def add(
    options: Options,
    model: a.ModelPath,
    output: a.NewModel,
    data: Annotated[
        list[Path] | None, typer.Argument(metavar="[DATA...]", help="New or corrected labelled photos.")
    ] = None,
    rename: Annotated[
        list[str] | None, typer.Option(metavar="OLD=NEW", help="Rename a species, or merge it into another.")
    ] = None,
    remove: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Drop a species.")] = None,
    taxonomy: a.Taxonomy = None,
    force: a.Force = False,
) -> None:
    """Add, correct, rename or remove species and photos."""
    renamed = a.pairs(rename, "--rename")
    grown = verbs.load(model).add(
        data or None, output, rename=renamed, remove=remove or (), taxonomy=taxonomy, force=force, **options
    )
    _report(grown, output)


@a.photo_command()
def combine(
    options: Options,
    models: Annotated[list[Path], typer.Argument(metavar="MODEL...", help="Two or more model folders.")],
    output: a.NewModel,
    weights: Annotated[str | None, typer.Option(metavar="W1,W2,...", help="A weight for each model.")] = None,
    validation: Annotated[
        Path | None, typer.Option(metavar="DATA", help="Photos to fit weights and calibrate on.")
    ] = None,
    force: a.Force = False,
) -> None:
    """Make an ensemble of models."""
    try:
        numbers = [float(weight) for weight in weights.split(",")] if weights else None
    except ValueError:
        raise FlorulaError(f"--weights takes numbers joined by commas, not '{weights}'.") from None
    _report(verbs.combine(models, output, weights=numbers, validation=validation, force=force, **options), output)


@a.photo_command()
def sweep(
    options: Options,
    data: a.Data,
    plan: Annotated[Path, typer.Option(metavar="NAME|FILE", help="Phases of grids, in TOML; or upb-2017.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The winning recipe's TOML file.")],
    settings: Settings = None,
    backbone: a.Backbone = None,
    force: a.Force = False,
) -> None:
    """Search for the best settings, and write them as a recipe."""
    trials = verbs.sweep(data, plan, output, backbone=backbone, settings=_settings(settings), force=force, **options)
    rows = ([*row[:2], *(f"{score:.3f}" for score in row[2:6]), "yes" if row[6] else ""] for row in trials.iter_rows())
    print_table(["Phase", "Settings", "top-1", "top-5", "MRR", "MA-MRR", "Winner"], rows)
    print(f"Wrote {output}; train with --recipe {output}.")


@a.app.command()
def demo(
    photos: Annotated[Path | None, typer.Argument(help="Your labelled photos; without them, drawn leaves.")] = None,
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder to work in.")] = Path("florula-demo"),
    backbone: a.Backbone = None,
) -> None:
    """Train a model, report on it, and show what to type next."""
    model = verbs.demo(photos, output, backbone=backbone)
    saved = Path(os.path.relpath(model.path)) if not output.is_absolute() else model.path
    _report(model, saved)
    new_photos = "NEW_PHOTOS"
    if photos is None:
        new_photos = str(output / "leaves" / "test")
        print("On drawn leaves that it has not seen: ", end="")
        print_scores(model.evaluate(new_photos).to_dict())
    program = ["python", "-m", "florula"] if sys.argv[0].endswith("__main__.py") else [sys.argv[0]]
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    print("\nNext, type:")
    for words in (
        ["identify", new_photos, "-m", str(saved)],
        ["info", str(saved)],
        ["train", "YOUR_PHOTOS", "-o", "my-flora"],
    ):
        print("  " + join([*program, *words]))
    print("YOUR_PHOTOS holds a folder of photos for each species.")
