"""`train`: from a catalog and a recipe to a model."""

import numpy as np
import polars as pl

from florula.catalog.frame import CARRIED, Catalog
from florula.catalog.observations import with_places
from florula.catalog.selection import named_photos, split_of
from florula.encoding.encoder import Encoder
from florula.encoding.store import backbone_bundle
from florula.errors import FlorulaError
from florula.model.identifier import Identifier, Member
from florula.model.memory import PHOTO_SCHEMA, Memory
from florula.model.saving import Trained
from florula.progress import log
from florula.training.assessing import assess
from florula.training.dictionaries import remember
from florula.training.material import Workshop, each_once, embed_catalog, label_photos, readable, sample_for_calibration
from florula.training.recipe import Recipe


def frozen_encoder(catalog: Catalog, recipe: Recipe) -> Encoder:
    photos = (lambda: sample_for_calibration(catalog, recipe.view)) if recipe.precision == "int8" else None
    return Encoder(backbone_bundle(recipe.backbone, recipe.size, recipe.pooling, photos), recipe.view)


def _fit_frozen(catalog: Catalog, recipe: Recipe, workshop: Workshop) -> tuple[Identifier, Memory]:
    encoder = frozen_encoder(catalog, recipe)
    photos, spill = embed_catalog(catalog, encoder, workshop)
    labels, photos = label_photos(readable(photos))
    labels.report_spellings(photos["species"])
    photos = each_once(photos, spill.only(photos["row"].to_numpy())).with_columns(tuned_on=False)
    weights = np.ones(photos.height, np.float32)
    recall = remember(recipe.rule, photos, spill.only(photos["row"].to_numpy()), weights, len(labels))
    member = Member(encoder, recall.rule.fit(recall.statistics), recall.statistics.present)
    return Identifier(labels, [member]), Memory(photos.select(*PHOTO_SCHEMA), {0: recall})


def training_splits(catalog: Catalog) -> tuple[Catalog, Catalog]:
    """The training and validation photos. Test photos are not touched."""
    unused = pl.selectors.starts_with(CARRIED)
    frame = catalog.frame.drop(unused).with_columns(pl.lit(None, pl.String).alias(n) for n in ("latitude", "longitude"))
    catalog = named_photos(with_places(catalog.with_frame(frame)), "not learned")
    learned, validation = split_of(catalog, "train"), split_of(catalog, "val")
    if not len(learned):
        raise FlorulaError(f"{catalog.name} has only validation or test photos, and none to train on.")
    if tests := len(catalog) - len(learned) - len(validation):
        log.info("%d test photos are left for `florula evaluate`.", tests)
    return learned, validation


def build_model(catalog: Catalog, recipe: Recipe, workshop: Workshop) -> Trained:
    learned, validation = training_splits(catalog)
    label_photos(learned.frame)  # refuses a single species before any network is fetched
    identifier, memory = _fit_frozen(learned, recipe, workshop)
    identifier, facts = assess(identifier, memory, validation, workshop.compute, recipe.folds, recipe.seed)
    return Trained(identifier, memory, recipe.portable().to_toml(), facts)
