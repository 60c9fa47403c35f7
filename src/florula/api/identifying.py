"""`identify`, from its arguments to its outputs."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import polars as pl

from florula import cluster
from florula.api.options import IdentifyOptions, catalog_of, compute_for, files_of, question_of
from florula.catalog.frame import Catalog
from florula.catalog.inputs import Inputs
from florula.catalog.observations import by_observation, with_places
from florula.errors import FlorulaError
from florula.evaluation.runs import run_rows, write_run
from florula.model.folder import ModelFolder
from florula.model.results import result_table
from florula.model.scoring import Scored, score_catalog
from florula.staging import Stage, staged
from florula.surveys.darwin_core import darwin_core
from florula.surveys.sheet import ContactSheet
from florula.surveys.sorting import Sorter
from florula.surveys.summary import Summary
from florula.tables.writing import writer_for

Receiver = Callable[[pl.DataFrame, pl.DataFrame], None]
"""Takes a chunk of the result table, and the same chunk in the format that was asked for."""


def _stages(options: IdentifyOptions, inputs: list[Path], outputs: ExitStack) -> dict[str, Stage]:
    given: dict[str, Any] = dict(options)
    paths = {name: Path(given[name]) for name in ("sort_into", "report", "summary", "output") if given.get(name)}
    if len({path.resolve() for path in paths.values()}) < len(paths):
        raise FlorulaError("Each output needs a name of its own.")
    return {
        name: outputs.enter_context(
            staged(path, options.get("force", False), is_folder=name == "sort_into", inputs=inputs)
        )
        for name, path in paths.items()
    }


def prepare_inputs(photos: Inputs, options: IdentifyOptions) -> Catalog:
    return by_observation(with_places(catalog_of(photos, options, labelled=False)), options.get("group"))


def run_identify(model: ModelFolder, catalog: Catalog, receive: Receiver, options: IdentifyOptions) -> None:
    form, output, summary_file = options.get("format", "table"), options.get("output"), options.get("summary")
    if form not in {"table", "plantclef", "dwc"}:
        raise FlorulaError(f"--format takes table, plantclef or dwc, not '{form}'.")
    write = None if not output else write_run if form == "plantclef" else writer_for(Path(output))
    write_summary = writer_for(Path(summary_file)) if summary_file else None
    identifier, references = model.identifier, model.references
    question = question_of(identifier, options)
    checklist = options.get("checklist")
    inputs = [*files_of(catalog), *(model.path / name for name in model.checksums)]
    inputs += [Path(checklist)] if isinstance(checklist, str | Path) else []

    def digest(scored: Scored) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
        table = result_table(identifier, references, scored, question.put_to(identifier, scored))
        if form == "plantclef":
            return table, run_rows(identifier, scored, question), scored.photos
        return table, darwin_core(table, identifier.labels) if form == "dwc" else table, scored.photos

    with ExitStack() as outputs:
        stages = _stages(options, inputs, outputs)
        compute = compute_for(len(catalog), options, next(reversed(stages.values()), None))
        mine = stages if cluster.is_main() else {}
        summary, sheet = Summary(), ContactSheet(model, catalog)
        takers = [taker.take for name, taker in (("summary", summary), ("report", sheet)) if name in mine]
        takers += [Sorter(mine["sort_into"].draft, catalog).take] if "sort_into" in mine else []

        def chunks() -> Iterator[pl.DataFrame]:
            for table, formatted, rows in score_catalog(identifier, catalog, compute, digest):
                receive(table, formatted)
                for take in takers:
                    take(table, rows)
                yield formatted

        stream: Iterable[pl.DataFrame] = chunks()
        if write and "output" in mine:
            write(stream, mine["output"].draft)
        deque(stream, maxlen=0)
        if write_summary and "summary" in mine:
            write_summary([summary.table()], mine["summary"].draft)
        if "report" in mine:
            mine["report"].draft.write_text(sheet.page(), encoding="utf-8")
