"""Checked settings: a frozen dataclass from the values in a TOML file, a flag or a stored run."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Annotated, Any, TypeVar

from pydantic import Field, TypeAdapter, ValidationError

from .errors import AdvcorefError, unknown

Count = Annotated[int, Field(ge=0)]
Size = Annotated[int, Field(ge=1)]
Amount = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Share = Annotated[float, Field(ge=0, le=1)]
DropRate = Annotated[float, Field(ge=0, lt=1)]

Settings = TypeVar("Settings")


def build(kind: type[Settings], values: Mapping[str, Any], owner: str) -> Settings:
    """Convert and check `values` by the annotations of the dataclass `kind`. Errors name `owner`."""
    known = setting_names(kind)
    for name in values:
        if name not in known:
            raise unknown(f"{owner} setting", name, known)
    try:
        return TypeAdapter(kind).validate_python(dict(values))
    except ValidationError as error:
        fault = error.errors()[0]
        reason = fault["msg"].removeprefix("Value error, ").replace("Input should", "it should")
        subject = f"{fault['loc'][0]} = {fault['input']!r}" if fault["loc"] else "value"
        if fault["type"] == "missing":
            subject, reason = str(fault["loc"][0]), "it has no default, so give it a value"
        raise AdvcorefError(f"Bad {owner} setting {subject}: {reason}.") from None


def setting_names(kind: Any) -> list[str]:
    return [field.name for field in fields(kind)]
