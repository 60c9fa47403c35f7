"""Recipes: validated settings, from a TOML file and the user's overrides."""

import difflib
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

import tomli_w
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from florula.encoding.spec import Pooling
from florula.errors import FlorulaError
from florula.heads.dictionary import DictionaryRule
from florula.photos.views import Fit, View

BUILT_IN = Path(__file__).parent / "recipes"


class Recipe(BaseModel):
    """docs/recipes.md explains each setting."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True)

    description: str = ""

    backbone: str = "vit_base_patch14_dinov2.lvd142m"
    size: int = Field(224, ge=32, le=1024)
    fit: Fit = "centre"
    ten_crop: float = Field(0.0, ge=0, le=1)
    pooling: Pooling = "tokens"
    precision: Literal["int8", "float"] = "int8"

    head: Literal["whitened"] = "whitened"
    shrinkage: float = Field(0.4, ge=0.01, le=1)

    folds: int = Field(5, ge=2, le=100)
    seed: int = Field(0, ge=0)

    @property
    def view(self) -> View:
        return View(self.size, self.fit, self.ten_crop)

    @property
    def rule(self) -> DictionaryRule:
        return DictionaryRule("whitened", self.shrinkage)

    def changed(self, **settings: Any) -> "Recipe":
        return validated({**self.model_dump(), **settings}, "The settings")

    def to_toml(self) -> str:
        return tomli_w.dumps(self.model_dump(mode="json"))

    def portable(self) -> "Recipe":
        """With local files known by name alone, for a model folder that will travel."""
        paths = {key: Path(getattr(self, key).removeprefix("local-dir:")) for key in ("backbone",)}
        return self.model_copy(update={key: p.resolve().name for key, p in paths.items() if p.name and p.exists()})


def validated(settings: Mapping[str, Any], origin: str) -> Recipe:
    try:
        return Recipe(**settings)
    except ValidationError as error:
        fault = error.errors()[0]
        key = str(fault["loc"][0]) if fault["loc"] else ""
        if fault["type"] == "extra_forbidden":
            close = difflib.get_close_matches(key, list(Recipe.model_fields), 1)
            hint = f"Did you mean '{close[0]}'?" if close else f"The settings are: {', '.join(Recipe.model_fields)}."
            raise FlorulaError(f"{origin}: there is no setting '{key}'. {hint}") from None
        where = f"{key} = {settings[key]!r}: " if key else ""
        raise FlorulaError(f"{origin}: {where}{fault['msg'].removeprefix('Value error, ')}.") from None


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise FlorulaError(f"{path} is not valid TOML in UTF-8: {error}") from None


def _settings_of(name: str, folder: Path, depth: int = 0) -> dict[str, Any]:
    names = sorted(path.stem for path in BUILT_IN.glob("*.toml"))
    path = BUILT_IN / f"{name}.toml" if name in names else folder / name
    if not path.is_file():
        raise FlorulaError(f"'{name}' is neither a recipe file nor one of: {', '.join(names)}.")
    if depth > 10:
        raise FlorulaError(f"{path} extends itself, or more than the limit of 10 other recipes.")
    settings = read_toml(path)
    base = _settings_of(str(settings.pop("extends")), path.parent, depth + 1) if "extends" in settings else {}
    return base | settings


def load_recipe(name: str | Path = "default", overrides: Mapping[str, Any] | None = None) -> Recipe:
    settings = _settings_of(str(name), Path())
    return validated(settings | dict(overrides or {}), f"Recipe {name}")


def parse_value(text: str) -> Any:
    """The value of `--set KEY=VALUE`: TOML where it is that, and otherwise the text itself."""
    with suppress(tomllib.TOMLDecodeError):
        return tomllib.loads(f"value = {text}")["value"]
    return text
