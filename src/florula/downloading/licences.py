"""Licences, however a source spells them."""

import re
from collections.abc import Sequence

from florula.errors import FlorulaError

SOME_CREATIVE_COMMONS = "cc-unspecified"
"""For a photo whose table names no licence, but whose host serves only openly licensed ones."""
OPEN = ("cc0", "cc-by", "cc-by-sa", "cc-by-nc", "cc-by-nc-sa", SOME_CREATIVE_COMMONS)
KNOWN = (*OPEN, "cc-by-nd", "cc-by-nc-nd", "other", "none")


def licence_of(text: str | None) -> str:
    words = re.sub(r"[\W_]+", " ", (text or "").lower()).strip()
    if not words:
        return "none"
    if words == "cc unspecified":
        return SOME_CREATIVE_COMMONS
    if re.search(r"\b(cc ?0|cc zero|public ?domain|pd)\b", words) and "not " not in words:
        return "cc0"
    if not re.search(r"\b(cc|creative ?commons)\b.*\b(by|attribution)\b", words):
        return "other"
    terms = {"nc": r"\bnc\b|non ?commercial", "sa": r"\bsa\b|share ?alike", "nd": r"\bnd\b|no ?deriv"}
    return "-".join(["cc-by", *(term for term, pattern in terms.items() if re.search(pattern, words))])


def allowed_licences(asked: Sequence[str]) -> set[str]:
    allowed: set[str] = set()
    for word in (word.strip().lower() for words in asked or ["open"] for word in words.split(",")):
        if word not in {"open", "any", *KNOWN} and licence_of(word) not in OPEN:
            raise FlorulaError(f"--licence takes open, any, or some of: {', '.join(KNOWN)}; not '{word}'.")
        allowed |= {"open": set(OPEN), "any": set(KNOWN)}.get(word) or {word if word in KNOWN else licence_of(word)}
    return allowed
