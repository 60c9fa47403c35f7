"""Every kind of head, by the name that a model folder gives it. A head's fields are its saved tensors."""

from florula.heads.dictionary import WhitenedDictionary

Head = WhitenedDictionary

HEADS: dict[str, type[Head]] = {"whitened": WhitenedDictionary}


def kind_of(head: Head) -> str:
    return next(kind for kind, type_ in HEADS.items() if type(head) is type_)
