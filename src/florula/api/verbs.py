"""The verbs that make or open a model."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from florula import cluster
from florula.api.model import Model, new_model
from florula.api.options import Options, PathLike, catalog_of, compute_for, files_of
from florula.staging import Stage, staged, unused_name

if TYPE_CHECKING:
    import polars as pl

    from florula.catalog.inputs import Inputs
    from florula.model.saving import Trained


def load(path: PathLike) -> Model:
    """Opens a model folder. It needs no network and none of the training photos."""
    from florula.model.folder import ModelFolder

    return Model(ModelFolder.open(Path(path).expanduser()))


def _overrides(settings: Mapping[str, Any] | None, backbone: PathLike | None) -> dict[str, Any]:
    return {**(settings or {}), **({"backbone": str(backbone)} if backbone else {})}


def train(
    data: Inputs,
    output: PathLike | None = None,
    *,
    recipe: PathLike = "default",
    backbone: PathLike | None = None,
    settings: Mapping[str, Any] | None = None,
    force: bool = False,
    **options: Unpack[Options],
) -> Model:
    """Builds a model from labelled photos. Without `output`, keep it with `Model.save`."""
    from florula.training.building import build_model
    from florula.training.material import Workshop
    from florula.training.recipe import load_recipe

    chosen = load_recipe(Path(recipe), _overrides(settings, backbone))
    catalog = catalog_of(data, options, labelled=True)

    def build(stage: Stage) -> Trained:
        compute = compute_for(len(catalog), options, stage, tuning=chosen.epochs > 0)
        return build_model(catalog, chosen, Workshop(compute, stage, force))

    return new_model(build, output, force, files_of(catalog))


def combine(
    models: Sequence[Model | PathLike],
    output: PathLike | None = None,
    *,
    weights: Sequence[float] | None = None,
    validation: Inputs | None = None,
    force: bool = False,
    **options: Unpack[Options],
) -> Model:
    """An ensemble. `validation` calibrates it and, unless `weights` are given, fits those too."""
    from florula.catalog.selection import named_photos, to_validate
    from florula.training.combining import combine_models

    folders = [(model if isinstance(model, Model) else load(model)).folder for model in models]
    catalog = None
    if validation is not None:
        catalog = named_photos(to_validate(catalog_of(validation, options, labelled=True)), "not used")

    def build(stage: Stage) -> Trained:
        return combine_models(folders, weights, catalog, compute_for(len(catalog or ()), options, stage))

    return new_model(build, output, force, [folder.path for folder in folders])


def sweep(
    data: Inputs,
    plan: PathLike,
    output: PathLike,
    *,
    backbone: PathLike | None = None,
    settings: Mapping[str, Any] | None = None,
    force: bool = False,
    **options: Unpack[Options],
) -> pl.DataFrame:
    """Searches a plan's grids, writes the winning recipe to `output`, and returns a row for each trial."""
    from florula.training.material import Workshop
    from florula.training.sweeping import load_plan, run_sweep

    chosen, recipe = load_plan(Path(plan), _overrides(settings, backbone))
    catalog = catalog_of(data, options, labelled=True)
    with staged(Path(output), force, inputs=[Path(plan), *files_of(catalog)]) as stage:
        compute = compute_for(len(catalog), options, stage, tuning=recipe.epochs > 0)
        found = run_sweep(catalog, chosen, recipe, Workshop(compute, stage, force))
        cluster.on_main(lambda: stage.draft.write_text(found.recipe, encoding="utf-8"))
    return found.trials


def score(run: PathLike, truth: Inputs, *, split: str | None = None, **options: Unpack[Options]) -> dict[str, Any]:
    """Scores any system's run file. It needs no photos."""
    from florula.catalog.selection import named_photos, to_evaluate
    from florula.evaluation.runs import score_run

    catalog = catalog_of(truth, options, labelled=True, needs_photos=False)
    return score_run(Path(run), named_photos(to_evaluate(catalog, split), "not scored"))


def info(path: PathLike) -> dict[str, Any]:
    """What a model is and how it was made, after checking all of its files."""
    model = load(path)
    model.verify()
    return model.info()


def demo(
    photos: PathLike | None = None, folder: PathLike = "florula-demo", *, backbone: PathLike | None = None
) -> Model:
    """Trains `folder`/model on `photos` or, with none, on leaves that it draws into `folder`/leaves."""
    from florula.photos.drawing import draw_leaves
    from florula.progress import log

    if photos is None:
        photos = draw_leaves(Path(folder, "leaves"))
        log.warning("These leaves are drawn by Florula, not photographed: their scores say nothing of real plants.")
        return train(photos, unused_name(Path(folder, "model")), recipe="fast", backbone=backbone)
    return train(photos, unused_name(Path(folder, "model")), backbone=backbone)
