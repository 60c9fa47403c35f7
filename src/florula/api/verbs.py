"""The verbs that make or open a model."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from florula.api.model import Model
from florula.api.options import Options, PathLike, catalog_of, compute_for, files_of, model_output

if TYPE_CHECKING:
    from florula.catalog.inputs import Inputs


def load(path: PathLike) -> Model:
    """Opens a model folder. It needs no network and none of the training photos."""
    from florula.model.folder import ModelFolder

    return Model(ModelFolder.open(Path(path).expanduser()))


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
    from florula.model.folder import ModelFolder
    from florula.model.saving import save_model
    from florula.training.building import build_model
    from florula.training.material import Workshop
    from florula.training.recipe import load_recipe

    chosen = load_recipe(Path(recipe), {**(settings or {}), **({"backbone": str(backbone)} if backbone else {})})
    catalog = catalog_of(data, options, labelled=True)
    with model_output(output, force, files_of(catalog)) as (stage, path, temporary):
        workshop = Workshop(compute_for(len(catalog), options, stage), stage.folder)
        save_model(build_model(catalog, chosen, workshop), stage.draft)
    return Model(ModelFolder.open(path), temporary)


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
    from florula.staging import unused_name

    if photos is None:
        photos = draw_leaves(Path(folder, "leaves"))
        log.warning("These leaves are drawn by Florula, not photographed: their scores say nothing of real plants.")
        return train(photos, unused_name(Path(folder, "model")), recipe="fast", backbone=backbone)
    return train(photos, unused_name(Path(folder, "model")), backbone=backbone)
