"""Each language's word lists. `find_language` gives those that code for any language may ask for."""

import json
import os
import tomllib
from functools import cache
from pathlib import Path

from ...core.errors import DataError
from ...core.settings import build
from . import english
from .lists import Language

__all__ = ["Language", "english", "find_language"]

SHIPPED = Path(__file__).parent


def find_language(code: str) -> Language:
    """The lists in `CODE.toml`, from `$ADVCOREF_LANGUAGES` or the package. Without a file they are empty."""
    return _find(code, os.environ.get("ADVCOREF_LANGUAGES", ""))


@cache
def _find(code: str, user_folder: str) -> Language:
    user_folders = [Path(user_folder).expanduser()] if user_folder else []
    if user_folders and not user_folders[0].is_dir():
        raise DataError("is no folder, and ADVCOREF_LANGUAGES names it.", user_folders[0])
    for path in filter(Path.is_file, (folder / f"{code}.toml" for folder in [*user_folders, SHIPPED])):
        try:
            raw = path.read_bytes()
            lists = tomllib.loads(raw.decode(json.detect_encoding(raw)))
        except (OSError, ValueError) as error:
            raise DataError(f"cannot be read as TOML in UTF-8: {error}.", path) from None
        return build(Language, {**lists, "code": code}, str(path))
    return english.LANGUAGE if code == english.LANGUAGE.code else Language(code)
