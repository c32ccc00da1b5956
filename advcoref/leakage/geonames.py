"""Rows of places, from GeoNames dumps or from the smaller lists that ship in the package."""

import io
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ..core.errors import DataError
from ..data.textfile import read_lines
from .name_lists import ListVersion

CITY, STATE, COUNTY, COUNTRY = "city", "ADM1", "ADM2", "country"
PLACE_LISTS = Path(__file__).with_name("place_lists")

_TABLE_COLUMNS, _CODE_COLUMNS = 19, 4
_DUMP_SUFFIXES = (".txt", ".zip", ".gz")


class Place(NamedTuple):
    name: str
    category: str  # city, country, or a level of division from ADM1 to ADM5
    population: int = 0


def dump_files(paths: Sequence[Path]) -> list[Path]:
    """The files named, and the dumps that lie in the folders named."""
    files = []
    for path in paths:
        listed = [path]
        if path.is_dir():
            dumps = (file for file in path.iterdir() if file.suffix in _DUMP_SUFFIXES)
            listed = sorted(file for file in dumps if file.stem.lower() != "readme")
        if not listed or not path.exists():
            raise DataError("holds no GeoNames dump, such as cities15000.zip or admin1CodesASCII.txt.", path)
        files += listed
    return files


def read_dump(path: Path) -> Iterator[Place]:
    """Reads the main table (allCountries, cities15000, FR), the lists of admin codes, or countryInfo."""
    for number, line in enumerate(_lines(path), 1):
        if not line.strip() or line.startswith("#"):
            continue
        row = line.rstrip("\r\n").split("\t")
        if len(row) == _CODE_COLUMNS and "." in row[0]:
            yield Place(row[1], f"ADM{row[0].count('.')}")
        elif len(row) == _TABLE_COLUMNS and row[0].isdecimal():
            if category := _category(row[7]):
                yield Place(row[1], category, int(row[14]) if row[14].isdecimal() else 0)
        elif len(row) > _CODE_COLUMNS and len(row[0]) == 2 and len(row[1]) == 3:
            yield Place(row[4], COUNTRY)
        else:
            raise DataError(
                f"is not a GeoNames row, which has {_TABLE_COLUMNS} columns between tabs "
                f"({_CODE_COLUMNS} in a list of admin codes). Name a dump such as cities15000.zip.",
                path,
                number,
            )


def _category(feature_code: str) -> str | None:
    if feature_code.startswith("PPL"):
        return CITY
    if feature_code.startswith("PCL"):
        return COUNTRY
    return feature_code[:4] if feature_code.startswith("ADM") and feature_code[3:4].isdecimal() else None


def _lines(path: Path) -> Iterable[str]:
    if path.suffix != ".zip":
        yield from read_lines(path)
        return
    try:
        with zipfile.ZipFile(path) as archive:
            for member in archive.namelist():
                if member.lower() != "readme.txt":
                    yield from io.TextIOWrapper(archive.open(member), encoding="utf-8-sig")
    except (OSError, zipfile.BadZipFile, UnicodeDecodeError) as error:
        raise DataError(f"cannot be read ({error}). Download it again.", path) from error


def packaged_lists() -> tuple[list[Place], list[ListVersion]]:
    """The places that ship in the package, and the releases that they were taken from."""
    paths = sorted(PLACE_LISTS.glob("*.tsv"))
    rows = (line.split("\t") for path in paths for line in read_lines(path))
    releases = (path.stem.split("-") for path in paths)
    return (
        [Place(name, category, int(population)) for name, category, population in rows],
        [{"name": name, "version": version} for name, version in releases],
    )
