"""What a label names, so that different spellings of one name meet."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

import nameparser

from florula.taxonomy.vernacular import is_everyday, looks_latin

MAX_LABEL_LENGTH = 300

_NO_SPECIES = re.compile(
    r"(unknowns?|unsorted|unidentified|unidentifiable|undetermined|unlabell?ed|unnamed|unclassified|uncertain"
    r"|unsure|not sure|no id|needs id|to ?(do|sort|check|id|identify|be \w+)|tbd|new folder)\b.*"
    r"|misc(ellaneous)?\.?|others?|n/?a|#n/a|nan|none|null|\W*"
    r"|(.*[ .(])?(cf|cfr|aff|nr|indet)([. )].*)?|(.* )?spp?([. ].*|\d+)?|\S+ (spec\.?|species)|.*\?.*"
)
_HYBRID_SIGN = re.compile(r"(?:^|(?<= ))[xX](?= )|[×✕⨯]")
_PLAIN_BINOMIAL = re.compile(r"([A-Z][a-z]+) ([a-z]{3,})")


class Name(NamedTuple):
    key: str
    """Equal for all spellings of one taxon."""
    genus: str | None
    """Known only for scientific names."""
    is_species: bool
    """False for labels such as `unknown` and `Carex sp.`."""


def _folded(text: str) -> str:
    return " ".join(_HYBRID_SIGN.sub(" × ", text).casefold().split())


def _scientific(text: str) -> Name | None:
    if (plain := _PLAIN_BINOMIAL.fullmatch(text)) and looks_latin(plain[1], plain[2]):
        return Name(text.lower(), plain[1], True)
    if (slug := re.fullmatch(r"([A-Za-z]+)-([a-z-]+)", text)) and looks_latin(slug[1], slug[2]):
        text = f"{slug[1]} {slug[2]}"
    words = _HYBRID_SIGN.sub(" × ", text.lower() if text.isupper() else text).split()
    named = [index for index, word in enumerate(words) if word != "×"]
    if len(named) < 2 or is_everyday(words[named[0]]):
        return None
    first, second = named[:2]
    words[first] = words[first].capitalize()
    if words[second].replace("-", "").isalpha():
        words[second] = words[second].lower()
    try:
        parsed = nameparser.parse(" ".join(words))
    except nameparser.UnparsableNameError as error:
        if error.name_type != "FORMULA":
            return None
        genus = words[first]  # "Salix alba × Salix fragilis" is "Salix alba × fragilis"
        return Name(_folded(" ".join(words).replace(f"× {genus} ", "× ")), genus, True)
    if not isinstance(parsed, nameparser.ParsedName) or not parsed.genus or parsed.genus.endswith("."):
        return None
    is_marked = parsed.notho or parsed.cultivar_epithet or (len(named) > 2 and re.search(r"[.&]", text))
    if not (is_marked or looks_latin(parsed.genus, parsed.specific_epithet or "")):
        return None
    parts = [parsed.genus, parsed.specific_epithet, parsed.infraspecific_epithet, parsed.cultivar_epithet]
    key = " ".join(filter(None, parts))
    if not (parsed.specific_epithet or parsed.cultivar_epithet) or parsed.phrase or parsed.unparsed:
        key = text  # what the parser cannot place may be what tells two labels apart
    elif parsed.rank == "SPECIES_AGGREGATE":
        key += " agg."
    return Name(_folded(key).replace("ë", "e"), parsed.genus, True)


@lru_cache(maxsize=1 << 18)
def parse_name(label: str) -> Name:
    text = " ".join(unicodedata.normalize("NFC", label).replace("_", " ").split())
    if _NO_SPECIES.fullmatch(text.casefold()) and not re.fullmatch(r"\S+ [a-z-]+ .*\b(Sp|Nr|Aff)\..*", text):
        return Name(_folded(text), None, False)
    return _scientific(text) or Name(_folded(text), None, True)
