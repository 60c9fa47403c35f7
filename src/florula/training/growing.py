"""`add`: growing and correcting a dictionary model, without its old photos."""

import tomllib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from florula import cluster
from florula.arrays import Indices
from florula.catalog.frame import Catalog, conform
from florula.catalog.splits import components, plant_groups
from florula.errors import FlorulaError, some
from florula.model.folder import ModelFolder
from florula.model.memory import PHOTO_SCHEMA, REACHABLE, Memory, Recall, rows_to_keep
from florula.model.references import References
from florula.model.saving import Trained
from florula.photos.files import Source, UnreadablePhotoError, digest_of
from florula.progress import log
from florula.taxonomy.labels import Labels, united
from florula.taxonomy.names import parse_name
from florula.taxonomy.reference import Reference
from florula.threads import cores, ordered_map
from florula.training.assessing import assess
from florula.training.building import for_learning, training_splits
from florula.training.dictionaries import refitted, take_in
from florula.training.material import Workshop, each_once, embed_catalog, readable, refuse_if_many_failed
from florula.training.recipe import Recipe
from florula.training.referencing import choose_references
from florula.training.spill import Spill


@dataclass(frozen=True)
class _Flora:
    labels: Labels
    memory: Memory
    references: References

    def relabelled(self, labels: Labels, new_index: Indices) -> "_Flora":
        """Species with the new index -1 are forgotten, with their photos."""
        flora = self.without(new_index[self.memory.photos["label"].to_numpy()] < 0)
        photos = flora.memory.photos.with_columns(label=new_index[flora.memory.photos["label"].to_numpy()])
        recalls = {
            index: replace(recall, statistics=recall.statistics.relabelled(new_index, len(labels)))
            for index, recall in flora.memory.recalls.items()
        }
        return _Flora(labels, Memory(photos, recalls), flora.references.relabelled(new_index))

    def without(self, is_gone: np.ndarray) -> "_Flora":
        """Subtracts the photos whose embeddings are remembered; the caller answers for any others."""
        photos, new_rows = self.memory.photos, np.cumsum(~is_gone) - 1
        recalls = {}
        for index, recall in self.memory.recalls.items():
            gone = is_gone[recall.rows]
            rows = recall.rows[gone]
            labels = photos["label"].to_numpy()[rows]
            take_in(recall.statistics, recall.rule, recall.vectors[gone], labels, recall.weights[rows], sign=-1)
            kept = recall.weights[~is_gone], new_rows[recall.rows[~gone]], recall.vectors[~gone]
            recalls[index] = Recall(recall.rule, recall.statistics, *kept)
        references = self.references.table.join(photos.filter(is_gone), on=["digest", "label"], how="anti")
        return _Flora(self.labels, Memory(photos.filter(~is_gone), recalls), References(references))


def _find(labels: Labels, name: str, flag: str) -> int:
    index = int(labels.index_of(pl.DataFrame({"species": [name], "class_id": [name]}))[0])
    if index < 0:
        raise FlorulaError(f"{flag}: the model has no species '{name}'. `florula info MODEL --species` lists them.")
    return index


def _edited(flora: _Flora, rename: Mapping[str, str], remove: Sequence[str]) -> _Flora:
    """An old name stays as a synonym, so that data and checklists that use it still match."""
    labels = flora.labels
    removed = {_find(labels, name, "--remove") for name in remove}
    renamed = {_find(labels, old, "--rename"): new for old, new in rename.items()}
    staying = [index for index in range(len(labels)) if index not in removed and index not in renamed]
    tables = [Labels(labels.table[staying])]
    for index, new in renamed.items():
        if not parse_name(new).is_species:
            raise FlorulaError(f"--rename: '{new}' names no species. Use --remove to drop one.")
        tables.append(Labels.from_rows(conform(labels.table[index].with_columns(species=pl.lit(new), genus=None))))
    new_labels, places = united(tables)
    new_index = np.full(len(labels), -1)
    new_index[[*staying, *renamed]] = np.concatenate(places)
    new_index[list(removed)] = -1
    synonyms = new_labels.table["synonyms"].to_list()
    for index in renamed.keys() - removed:
        known = [synonyms[new_index[index]], *labels.table.select("key", "synonyms").row(index)]
        synonyms[new_index[index]] = "|".join(filter(None, known))
    return flora.relabelled(
        Labels(new_labels.table.with_columns(synonyms=pl.Series(synonyms, dtype=pl.String))), new_index
    )


def _digest(source: Source) -> bytes | None:
    with suppress(UnreadablePhotoError):
        return digest_of(source)
    return None


def _with_new_photos(flora: _Flora, photos: pl.DataFrame, spills: Mapping[int, Spill]) -> _Flora:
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


def _moved_out(flora: _Flora, given: pl.DataFrame, photos: pl.DataFrame, spills: Mapping[int, Spill]) -> _Flora:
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


def _grown(flora: _Flora, folder: ModelFolder, catalog: Catalog, workshop: Workshop) -> _Flora:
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


def _without_empty_species(flora: _Flora, before: Labels) -> _Flora:
    has_photos = np.bincount(flora.memory.photos["label"].to_numpy(), minlength=len(flora.labels)) > 0
    names = flora.labels.table["species"]
    is_new = ~flora.labels.table["key"].is_in(before.table["key"].implode()).to_numpy()
    for verb, rows in (("New species", is_new & has_photos), ("Dropped, with no photos left", ~is_new & ~has_photos)):
        if rows.any():
            log.warning("%s: %s.", verb, some(names.filter(rows), int(rows.sum()), 20))
    if has_photos.sum() < 2:
        raise FlorulaError("That would leave fewer than two species, and an identifier needs at least two.")
    return flora.relabelled(
        Labels(flora.labels.table.filter(has_photos)), np.where(has_photos, np.cumsum(has_photos) - 1, -1)
    )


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
    flora = _edited(_Flora(identifier.labels, memory, folder.references), rename, remove)
    learned, validation, before = Catalog(conform(pl.DataFrame()).clear(), []), None, flora.labels
    if catalog is not None:
        learned, validation = training_splits(for_learning(catalog, taxonomy))
        flora = _grown(flora, folder, learned, workshop)
    flora = _without_empty_species(flora, before)

    labels = taxonomy.completed(flora.labels) if taxonomy else flora.labels
    recalls = flora.memory.recalls
    members = [
        refitted(member, recalls[n].rule, recalls[n].statistics, labels) for n, member in enumerate(identifier.members)
    ]
    settings = tomllib.loads(folder.recipe())
    recipe = Recipe(
        **{
            key: settings[key]
            for key in ("folds", "seed", "reference_photos", "reference_megabytes")
            if key in settings
        }
    )
    grown, facts = assess(
        replace(identifier, labels=labels, members=members),
        flora.memory,
        validation,
        workshop.compute,
        recipe.folds,
        recipe.seed,
    )
    budget = recipe.reference_photos, recipe.reference_megabytes
    references = cluster.on_main(
        lambda: choose_references(grown, flora.memory, learned, flora.references, *budget, workshop.compute)
    )
    facts = folder.manifest["training"] | facts | {"grown_from": identifier.id}
    return Trained(grown, flora.memory, folder.recipe(), facts, references=references)
