"""`add`: growing and correcting a dictionary model, without its old photos."""

import tomllib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from florula.arrays import Indices
from florula.catalog.frame import Catalog, conform
from florula.catalog.splits import components, plant_groups
from florula.errors import FlorulaError
from florula.model.folder import ModelFolder
from florula.model.memory import PHOTO_SCHEMA, REACHABLE, Memory, Recall, rows_to_keep
from florula.model.saving import Trained
from florula.photos.files import Source, UnreadablePhotoError, digest_of
from florula.progress import log
from florula.taxonomy.labels import Labels, united
from florula.taxonomy.reference import Reference
from florula.threads import cores, ordered_map
from florula.training.assessing import assess
from florula.training.building import for_learning, training_splits
from florula.training.dictionaries import refitted, take_in
from florula.training.flora import Flora, edited, without_empty_species
from florula.training.material import Workshop, each_once, embed_catalog, readable, refuse_if_many_failed
from florula.training.recipe import Recipe
from florula.training.referencing import choose_references
from florula.training.spill import Spill

_SETTINGS_THAT_CARRY_OVER = ("folds", "seed", "reference_photos", "reference_megabytes")


def _digest(source: Source) -> bytes | None:
    with suppress(UnreadablePhotoError):
        return digest_of(source)
    return None


def _with_new_photos(flora: Flora, photos: pl.DataFrame, spills: Mapping[int, Spill]) -> Flora:
    old, rows = flora.memory.photos, photos["row"].to_numpy()
    first = next(iter(flora.memory.recalls))
    remembered = flora.memory.recalls[first]
    everything = pl.concat([old, photos.with_columns(plant=pl.lit(-1, pl.Int64), tuned_on=False).select(old.columns)])

    # New photos may show a plant that the model knows: the two must stay on one side of every fold.
    compared = np.concatenate([remembered.rows, old.height + np.arange(photos.height)])
    found = plant_groups(everything[compared], _Joined(remembered.vectors, spills[first].only(rows)))
    old_plants = old["plant"].to_numpy()
    offset = int(old_plants.max(initial=-1)) + 1
    links = np.stack([old_plants[remembered.rows], offset + found[: len(remembered.rows)]], axis=1)
    plants = components(offset + len(found), links)[
        np.concatenate([old_plants, offset + found[len(remembered.rows) :]])
    ]

    recalls = {}
    for index, recall in flora.memory.recalls.items():
        vectors, ones = spills[index].only(rows), np.ones(photos.height, np.float32)
        take_in(recall.statistics, recall.rule, vectors, photos["label"].to_numpy(), ones)
        available = np.concatenate([recall.rows, old.height + np.arange(photos.height)])
        kept = rows_to_keep(plants[available])
        weights = np.concatenate([recall.weights, ones])
        recalls[index] = Recall(
            recall.rule, recall.statistics, weights, available[kept], _Joined(recall.vectors, vectors)[kept]
        )
    return replace(flora, memory=Memory(everything.with_columns(plant=plants), recalls))


@dataclass(frozen=True)
class _Joined:
    """Remembered embeddings, followed by new ones."""

    old: np.ndarray
    new: Spill

    def __getitem__(self, rows: Indices) -> np.ndarray:
        is_old = rows < len(self.old)
        vectors = np.empty((len(rows), *self.old.shape[1:]), np.float16)
        vectors[is_old], vectors[~is_old] = self.old[rows[is_old]], self.new[rows[~is_old] - len(self.old)]
        return vectors


def _moved_out(flora: Flora, given: pl.DataFrame, photos: pl.DataFrame, spills: Mapping[int, Spill]) -> Flora:
    """Takes each photo that now has another label out of its old species."""
    old = flora.memory.photos.with_row_index("old").join(given, on=["digest", "label"], how="anti")
    moved = old.select("old", "digest", was="label").join(photos.unique("digest", keep="first"), on="digest")
    names = flora.labels.table["species"]
    for path, was, label in moved.select("path", "was", "label").head(100).iter_rows():
        log.warning("Moved %s from %s to %s.", path, names[was], names[label])
    for index, recall in flora.memory.recalls.items():
        forgotten = moved.filter(~np.isin(moved["old"].to_numpy(), recall.rows))  # past the memory's budget
        vectors, weights = spills[index].only(forgotten["row"].to_numpy()), recall.weights[forgotten["old"].to_numpy()]
        take_in(recall.statistics, recall.rule, vectors, forgotten["was"].to_numpy(), weights, sign=-1)
    return flora.without(np.isin(np.arange(flora.memory.photos.height), moved["old"].to_numpy()))


def _grown(flora: Flora, folder: ModelFolder, catalog: Catalog, workshop: Workshop) -> Flora:
    labels, places = united([flora.labels, Labels.from_rows(catalog.frame)])
    flora = flora.relabelled(labels, places[0])
    digests = pl.Series(list(ordered_map(_digest, catalog.each_source(), cores())), dtype=pl.Binary)
    given = catalog.frame.with_columns(digest=digests, label=labels.index_of(catalog.frame)).filter(
        pl.col("label") >= 0
    )
    unlearned = given.join(flora.memory.photos, on=["digest", "label"], how="anti", maintain_order="left")
    if unlearned.height < given.height:
        log.info("%d photos are already learned.", given.height - unlearned.height)
    if not unlearned.height:
        return flora
    members = folder.identifier.members
    embedded = {
        key: embed_catalog(catalog.with_frame(unlearned), encoder, workshop, strict=False)
        for key, encoder in folder.identifier.encoders.items()
    }
    spills = {index: embedded[member.encoder.key][1] for index, member in enumerate(members)}
    surveyed = embedded[members[0].encoder.key][0]
    refuse_if_many_failed(surveyed.drop_nulls("error"), given.height)
    photos = each_once(readable(surveyed))
    return _with_new_photos(_moved_out(flora, given.select("digest", "label"), photos, spills), photos, spills)


def grow_model(
    folder: ModelFolder,
    catalog: Catalog | None,
    rename: Mapping[str, str],
    remove: Sequence[str],
    taxonomy: Reference | None,
    workshop: Workshop,
) -> Trained:
    identifier, memory = folder.identifier, folder.memory()
    if len(memory.recalls) < len(identifier.members):
        raise FlorulaError(
            "This model has a trained softmax head, which cannot grow. Build a dictionary on its network, which can: "
            f"florula train DATA -o NEW --set start_from={folder.path}"
        )
    memory = replace(
        memory, photos=conform(memory.photos).select(REACHABLE).hstack(memory.photos.select(*PHOTO_SCHEMA))
    )
    flora = edited(Flora(identifier.labels, memory, folder.references), rename, remove)
    learned, validation, before = Catalog(conform(pl.DataFrame()).clear(), []), None, flora.labels
    if catalog is not None:
        learned, validation = training_splits(for_learning(catalog, taxonomy))
        flora = _grown(flora, folder, learned, workshop)
    flora = without_empty_species(flora, before)

    labels = taxonomy.completed(flora.labels) if taxonomy else flora.labels
    recalls = flora.memory.recalls
    members = [
        refitted(member, recalls[n].rule, recalls[n].statistics, labels) for n, member in enumerate(identifier.members)
    ]
    settings = tomllib.loads(folder.recipe())
    recipe = Recipe(**{key: settings[key] for key in _SETTINGS_THAT_CARRY_OVER if key in settings})
    grown, facts = assess(
        replace(identifier, labels=labels, members=members),
        flora.memory,
        validation,
        workshop.compute,
        recipe.folds,
        recipe.seed,
    )
    references = choose_references(grown, flora.memory, learned, flora.references, recipe, workshop.compute)
    facts = folder.manifest["training"] | facts | {"grown_from": identifier.id}
    return Trained(grown, flora.memory, folder.recipe(), facts, references=references)
