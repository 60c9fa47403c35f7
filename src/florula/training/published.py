"""Models made with no training: the starter, and any timm classifier."""

import json
import re
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import tomli_w
from filelock import FileLock

from florula.answers.calibration import Calibration
from florula.cache import cache_folder
from florula.catalog.frame import conform
from florula.checksums import key_of
from florula.encoding.bundle import Bundle
from florula.encoding.encoder import Encoder
from florula.encoding.housekeeping import mark_used
from florula.encoding.spec import Backbone
from florula.encoding.store import backbone_bundle, backbone_key
from florula.errors import FlorulaError
from florula.heads.published import PublishedHead
from florula.model.folder import ModelFolder
from florula.model.identifier import Identifier, Member
from florula.model.memory import PHOTO_SCHEMA, Memory
from florula.model.saving import Trained, save_model
from florula.photos.views import Pixels, View
from florula.staging import write_whole
from florula.tables.columns import Vocabulary
from florula.tables.reading import read_table
from florula.taxonomy.labels import Labels
from florula.taxonomy.names import parse_name
from florula.taxonomy.reference import DETAIL_SPELLINGS, NAME_SPELLINGS
from florula.version import __version__

STARTER = "convnext_tiny.fb_in22k"
STARTER_CALIBRATION = Calibration(
    sharpness=1.04, doubt=0.0, familiar=-0.69, reliability=(0.47, 0.73, 0.73), observations=642
)
"""From `benchmarks/starter.py --fit`: where one class has half of all the probability, so many names are right."""

_PLANT_SYNSETS = ("n11530000", "n13254000")  # WordNet's noun.plant file
_FUNGUS_SYNSETS = ("n12963000", "n13083023")
_SLUR = re.compile(r"negro|nigg|kaff?ir|squaw|hottentot|\bjew", re.IGNORECASE)  # in some old plant names
_HEADINGS = Vocabulary(
    {
        "species": (*NAME_SPELLINGS, "name"),
        "class_id": ("species_id",),
        "index": ("idx", "class_index"),
        **DETAIL_SPELLINGS,
    }
)


def _imagenet_plants(classes: int) -> pl.DataFrame | None:
    from timm.data import ImageNetInfo, infer_imagenet_subset

    if (subset := infer_imagenet_subset({"num_classes": classes})) is None:
        return None
    known = ImageNetInfo(subset)
    rows = []
    for index in range(classes):
        synset, lemmas = known.index_to_label_name(index), known.index_to_description(index).split(", ")
        is_plant = (
            _PLANT_SYNSETS[0] <= synset < _PLANT_SYNSETS[1] and not _FUNGUS_SYNSETS[0] <= synset < _FUNGUS_SYNSETS[1]
        )
        latin = [
            n for n in lemmas if is_plant and re.fullmatch(r"[A-Z][a-z]+( [a-z-]+){1,2}", n) and parse_name(n).genus
        ]
        # WordNet gives everyday names first; the scientific one is the first of those that end the list.
        trailing = [
            name for place, name in enumerate(lemmas) if all(other in latin for other in lemmas[place:])
        ] or latin[-1:]
        common = next((name for name in lemmas if name not in latin and not _SLUR.search(name)), None)
        rows.append(
            (trailing[0], common, "|".join(name.lower() for name in trailing[1:]) or None) if trailing else (None,) * 3
        )
    return pl.DataFrame(rows, dict.fromkeys(("species", "common_name", "synonyms"), pl.String), orient="row")


def _read_labels(path: Path) -> pl.DataFrame:
    """A name a line, a table, or JSON; in the classifier's order, unless an index column gives it."""
    if path.suffix.lower() == ".json":
        try:
            names = json.loads(path.read_bytes())
            if isinstance(names, list):
                return pl.DataFrame({"species": [str(name) for name in names]})
            ids = [str(index) for index in range(len(names))]
            if set(ids) == set(names):
                return pl.DataFrame({"species": [str(names[index]) for index in ids]})
            return pl.DataFrame({"class_id": sorted(names), "species": [str(names[key]) for key in sorted(names)]})
        except (ValueError, TypeError, RecursionError):
            raise FlorulaError(f"{path} is neither a JSON list of names nor an object from ids to names.") from None
    table = read_table(path, _HEADINGS.known, header_optional=True)
    found = _HEADINGS.match(table.columns[1:], str(path))
    if not found:
        return pl.DataFrame({"species": max(table[:, 1:], key=lambda cells: cells.str.contains("[A-Za-z]").sum())})
    found.setdefault(
        "species", found.get("class_id") or _HEADINGS.match(table.columns[1:], str(path), ["species"])["species"]
    )
    rows = pl.DataFrame({ours: table[theirs] for ours, theirs in found.items()})
    return rows.sort(pl.col("index").cast(pl.Int64, strict=False)) if "index" in found else rows


def _class_names(name: str, config: dict[str, Any], classes: int, labels: Path | None) -> pl.DataFrame:
    if labels:
        rows = _read_labels(labels)
    elif names := config.get("label_names"):
        described = config.get("label_descriptions") or {}
        rows = pl.DataFrame({"species": [str(described.get(label, label)) for label in names]})
    elif (plants := _imagenet_plants(classes)) is not None and plants["species"].count() > 1:
        rows = plants
    else:
        raise FlorulaError(f"{name} does not name its {classes:,} classes. Give --labels a file with a name a line.")
    if rows.height != classes:
        raise FlorulaError(f"{labels or name} has {rows.height:,} names, but the classifier has {classes:,} classes.")
    return rows


def _assemble(name: str, wanted: Backbone, bundle: Bundle, view: View, labels_file: Path | None) -> Trained:
    import torch

    from florula.encoding.backbones import describe, load_backbone

    layer = load_backbone(wanted, keep_classifier=True).body.get_classifier()
    if not isinstance(layer, torch.nn.Linear | torch.nn.Conv2d) or layer.weight[0].numel() != bundle.network.width:
        raise FlorulaError(
            f"{name} has no plain linear classifier. Train on it instead: florula train --backbone {name}."
        )
    weight = layer.weight.detach().flatten(1).numpy()
    bias = np.zeros(len(weight), np.float32) if layer.bias is None else layer.bias.detach().numpy()
    given = _class_names(name, describe(name)[3], len(weight), labels_file)
    rows = conform(given)
    labels = Labels.from_rows(rows)
    if len(labels) < 2:
        raise FlorulaError(f"The labels of {name} name fewer than two species.")
    species = labels.index_of(rows)
    if "synonyms" in given.columns:
        known = dict(zip(species.tolist(), given["synonyms"], strict=True))
        labels = Labels(
            labels.table.with_columns(synonyms=pl.Series([known[n] for n in range(len(labels))], dtype=pl.String))
        )
    species[species < 0] = len(labels)
    order = np.argsort(species, kind="stable")
    head = PublishedHead(weight[order], bias[order], np.searchsorted(species[order], np.arange(len(labels) + 1)))
    calibration = STARTER_CALIBRATION if name == STARTER and not labels_file else Calibration()
    identifier = Identifier(labels, [Member(Encoder(bundle, view), head, np.arange(len(labels)))], calibration)
    recipe = tomli_w.dumps({"description": "A published classifier, as it comes", "backbone": bundle.network.backbone})
    facts = {"photos": 0, "observations": 0, "estimate": None, "heads": ["species"]}
    return Trained(identifier, Memory(pl.DataFrame(schema=PHOTO_SCHEMA), {}), recipe, facts)


def _view_of(name: str, home: Path) -> View:
    """The classifier's own preprocessing, remembered so that later runs need not import timm."""
    record = home / "view.json"
    with suppress(OSError, ValueError, TypeError):
        return View(**json.loads(record.read_bytes()))
    from florula.encoding.backbones import describe, explained

    with explained(name):
        config = describe(name)[3]
    size = config.get("input_size", (3, 224, 224))[-1]
    view = View(size, "squash" if config.get("crop_mode") == "squash" else "centre", zoom=config.get("crop_pct") or 1.0)
    write_whole(record, json.dumps(vars(view)).encode())
    return view


def published_model(name: str, labels: Path | None, photos: Callable[[View], Pixels | None]) -> ModelFolder:
    """Built in the cache on first use. `photos` may supply real ones, for an int8 graph."""
    home = (
        cache_folder()
        / "classifiers"
        / key_of(backbone_key(name), labels and backbone_key(str(labels)), __version__, STARTER_CALIBRATION)
    )
    view = _view_of(name, home)
    wanted = Backbone(name, view.size, "pooled")
    bundle = backbone_bundle(wanted, lambda: photos(view))
    folder = home / bundle.key
    with FileLock(folder.with_suffix(".lock")):
        with suppress(FlorulaError):
            found = ModelFolder.open(folder)
            found.verify()
            mark_used(home)
            return found
        trained = _assemble(name, wanted, bundle, view, labels)
        shutil.rmtree(folder, ignore_errors=True)
        save_model(trained, folder)  # whole once its manifest is written, last
    return ModelFolder.open(folder)
