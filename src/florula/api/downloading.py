"""The `download` verb."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from florula.api.files import PathLike, as_path
from florula.api.options import catalog_of, checklist_of

if TYPE_CHECKING:
    from florula.catalog.inputs import Inputs
    from florula.downloading.choosing import Size
    from florula.downloading.collecting import Download


def download(
    source: Inputs,
    output: PathLike,
    *,
    per_species: int = 0,
    checklist: PathLike | Iterable[str] | None = None,
    licences: str | Sequence[str] = (),
    size: Size = "medium",
    unverified: bool = False,
    allow_private: bool = False,
    columns: Mapping[str, str] | None = None,
) -> Download:
    """Fetches the photos that a GBIF archive, an iNaturalist file or any table of addresses lists."""
    from florula.downloading.choosing import Order, candidates, on_checklist
    from florula.downloading.collecting import collect

    order = Order(per_species, [licences] if isinstance(licences, str) else licences, size, unverified, allow_private)
    wanted = None if checklist is None else on_checklist(checklist_of(checklist))
    catalog = catalog_of(source, {"columns": columns}, labelled=True, needs_photos=False, wanted=wanted)
    if wanted:
        catalog = catalog.with_frame(catalog.frame.filter(wanted(catalog.frame["species"])))
    return collect(candidates(catalog, order), as_path(output), order)
