"""`identify`, from its arguments to its outputs."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path

import polars as pl

from florula.api.options import IdentifyOptions, catalog_of, compute_for, files_of
from florula.catalog.inputs import Inputs
from florula.catalog.observations import by_observation, with_places
from florula.errors import FlorulaError
from florula.model.folder import ModelFolder
from florula.model.results import result_table
from florula.model.scoring import score_catalog
from florula.staging import staged
from florula.tables.writing import writer_for


def run_identify(
    folder: ModelFolder, photos: Inputs, receive: Callable[[pl.DataFrame], None], options: IdentifyOptions
) -> None:
    top, output, force = options.get("top", 5), options.get("output"), options.get("force", False)
    if top < 1:
        raise FlorulaError(f"--top must be 1 or more, not {top}.")
    write = writer_for(Path(output)) if output else None
    catalog = by_observation(with_places(catalog_of(photos, options, labelled=False)), options.get("group"))
    inputs = [*files_of(catalog), *(folder.path / name for name in folder.checksums)]
    identifier = folder.identifier

    with ExitStack() as outputs:
        stage = outputs.enter_context(staged(Path(output), force, inputs=inputs)) if output else None

        def tables() -> Iterator[pl.DataFrame]:
            for scored in score_catalog(identifier, catalog, compute_for(len(catalog), options, stage)):
                table = result_table(identifier, scored, top)
                receive(table)
                yield table

        if write and stage:
            write(tables(), stage.draft)
        else:
            deque(tables(), maxlen=0)
