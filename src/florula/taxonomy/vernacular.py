"""Telling Latin from everyday names.

The GBIF parser takes any two words for a binomial, and would find the genus "Pink" in "pink primrose".
"""

import re

_GENUS_ENDING = re.compile(r"([aeio]|um|[aeiouynp]s|[aeiouyn]x|[oae]n|[ea]r|^manihot|^marah|^sabal|^triglochin)$")
_EPITHET_ENDING = re.compile(r"([aeiou]|[ua]m|[aeiouynpr]s|[aeiouyn]x|[oae]n|[aeou]r)$")
_EVERYDAY_ENDING = re.compile(r"(flower|tongue|grass|vine|rue|pear|cress|plume|lettuce|jasmine|chickens|eous)$")

# Everyday words with endings that Latin also has. Words that are themselves genera are left out.
_EVERYDAY = frozenset(
    """
    african alaska alpine american andean apache apple arizona asian australian aspen autumn
    balsam banana barbados
    bean beaver bermuda bitter blue bottle breeches broom brown bulbous butter cabbage california californian
    canada canadian canyon cape catalina cedar celandine china chinese chocolate climber clover
    coffee colorado columbine common cone copper coyote cranes creeper cress cucumber cypress daisies dakota
    dame dandelion deer dense devils dodder douglas dragon dune elder eurasian european false feather fence
    fescue field fire flax florida flower flowers folder fragile fringe garden gentian german ginger
    globe golden goose grape grapes grass grasses greater green groves guinea hare hellebore herbaceous
    himalayan honeysuckle horse house ice idaho images indian indigo italian japanese jasmine
    juniper korean ladies lake lance large larkspur lavender leather leaves lemon lesser lettuce licorice
    lilies lime little loose loosestrife lupine madrone maiden maize mango maple maritime medium
    mediterranean mexican missouri mistletoe mojave montane moss mouse native needle nettle nevada
    new nightshade no norwegian olive one onion orange oregon oriental oxeye pale pampas paper pepper
    periwinkle persian peruvian photo photos pictures pincushion pine pineapple pinyon plane plants plum plume
    poison poplar potato prairie primrose prince prostrate puncture purple purslane queen rice river
    rose roses rue russian sage samples san santa saxifrage scotch sea seaside sedge sedges shade shasta shore
    siberian sierra silver site sitka slender smoke snake sour spice spider spike spruce spurge stone sugar
    summer sunflower sycamore tea texas the thistle three thyme tiger tomato trees tree true tuberous two
    umbrella valerian verge vine virginia water white wine winter woods yerba pea candle
    """.split()  # noqa: SIM905
)
# Genera that also end an English name, as in "Douglas iris" or "common yucca", need no entry: the first
# word gives those away.


def is_everyday(word: str) -> bool:
    return word.casefold() in _EVERYDAY or _EVERYDAY_ENDING.search(word.casefold()) is not None


def looks_latin(genus: str, epithet: str) -> bool:
    genus, epithet = genus.casefold(), epithet.casefold()
    return (
        not (is_everyday(genus) or is_everyday(epithet))
        and _GENUS_ENDING.search(genus) is not None
        and _EPITHET_ENDING.search(epithet) is not None
    )
