"""Which level of a folder tree names the species."""

import re
from collections import Counter
from collections.abc import Collection

from florula.catalog.words import ORGANS
from florula.errors import FlorulaError, some
from florula.taxonomy.names import parse_name
from florula.taxonomy.vernacular import looks_latin

Folders = tuple[str, ...]

_PLACE_OR_DAY = re.compile(
    r"(site|plot|transect|quadrat|station|area|location|survey|trip|day|batch|dcim|images|photos|data)"
    r"(\b|[_\d]).*|(19|20)\d\d([-_. ].*)?",
    re.IGNORECASE,
)
_OBSERVATION = re.compile(r".*\d.*|(obs\w*|plant|specimen|individual|tree)\W*\w?|\w", re.IGNORECASE)


def _unclear(root: str, paths: Collection[Folders]) -> FlorulaError:
    readings = []
    for level in range(min(max(map(len, paths)), 6)):
        names = sorted({path[level] for path in paths if len(path) > level})
        readings.append(f"  --species-level {level + 1}: {some(names, len(names), 4)}")
    return FlorulaError("\n".join([f"Which folders under {root} name the species? Choose one:", *readings]))


def _is_genus_then_epithet(path: Folders) -> bool:
    is_pair = len(path) > 1 and path[0].istitle() and path[1].islower() and (path[0] + path[1]).isalpha()
    return is_pair and path[1] not in ORGANS and looks_latin(path[0], path[1])


def _plain_level(root: str, paths: Collection[Folders]) -> int:
    """With no Latin to go by, the top level is the species unless it reads as sites that hold species."""
    tops = {path[0] for path in paths}
    below = Counter(name for _, name in {path[:2] for path in paths if len(path) > 1})
    wordy = [name for name in below if not _OBSERVATION.fullmatch(name) and name.casefold() not in ORGANS]
    like_sites = 2 * sum(bool(_PLACE_OR_DAY.fullmatch(name)) for name in tops) >= len(tops)
    all_deep = all(len(path) > 1 for path in paths)
    if below and (like_sites or len(tops) == 1 or (2 * len(wordy) > len(below) and all_deep)):
        raise _unclear(root, paths)
    return 0


def species_folders(root: str, paths: Collection[Folders], level: int | None) -> dict[Folders, tuple[str, int]]:
    """For each folder path that has a species: its label, and how many parts lead down to it."""
    paths = [path for path in paths if path]
    if level is not None:
        if level < 1 or not any(len(path) >= level for path in paths):
            raise FlorulaError(f"{root} has no folders at --species-level {level}; its own are level 1.")
        return {path: (path[level - 1], level) for path in paths if len(path) >= level}
    if all(len(path) == 1 for path in paths):
        return {path: (path[0], 1) for path in paths}

    def latin_levels(path: Folders) -> list[int]:
        found = [index for index, name in enumerate(path) if parse_name(name).genus]
        # "Carex nigra/Carex nigra 2" is an observation of its parent.
        return found[:1] + [
            i for i in found[1:] if not parse_name(path[i]).key.startswith(parse_name(path[found[0]]).key)
        ]

    named = [path for path in paths if all(parse_name(name).is_species for name in path)] or paths
    latin = {path: levels for path in paths if (levels := latin_levels(path))}
    if not latin and 2 * sum(map(_is_genus_then_epithet, named)) > len(named):
        return {path: (" ".join(path[:2]), min(len(path), 2)) for path in paths}
    usual = {levels[0] for levels in latin.values()}
    if not latin:
        usual = {_plain_level(root, named)}
    is_mixed = len(usual) > 1 or (usual != {0} and 2 * len(latin) < len(named))
    if any(len(levels) > 1 for levels in latin.values()) or (is_mixed and not latin.keys() >= set(named)):
        raise _unclear(root, paths)

    found = {}
    for path in paths:
        index = latin[path][0] if path in latin else min(usual)
        if path in latin or len(usual) == 1:
            if not all(parse_name(name).is_species for name in path[: index + 1]):
                index = next(i for i, name in enumerate(path) if not parse_name(name).is_species)  # "unsorted/..."
            if index < len(path):
                found[path] = (path[index], index + 1)
    return found
