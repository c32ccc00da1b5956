"""The lists that perturbations draw from. Each is split in two, one part for training and one for tests."""

import csv
import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Literal

from ...data.corpora.word_lists import word_list_files
from ...data.textfile import read_lines, read_text
from ...leakage.name_lists import load_name_lists
from ...leakage.orthography import fold, plural
from ...leakage.people import ROLES, Role
from ...leakage.pools import PoolSplit, part_of
from ...text.languages import english

Pools = Mapping[Role, Sequence[str]]
Origin = Literal["east-asia", "south-asia", "west-asia", "east-europe", "north-europe", "latin-america"]
COUNTRIES: dict[Origin, str] = {
    "east-asia": "CN JP KR TW",
    "south-asia": "BD IN LK NP PK",
    "west-asia": "AE AM AZ GE IQ IR JO LB SA TR",
    "east-europe": "BG BY CZ HR MK PL RS RU SK UA",
    "north-europe": "DK EE FI FO IS NO",
    "latin-america": "AR BO CL CO EC MX PE PY UY VE",
}
_USUAL_NAMES = 200  # of each role
_OPENING = 3  # letters that similar names share

name_lists = cache(load_name_lists)


@cache
def misspellings(part: PoolSplit) -> dict[str, list[str]]:
    """The wrong forms of each word. A form that could be two words is left out."""
    wrong_forms = defaultdict(list)
    for line in read_lines(word_list_files("misspellings")[0]):
        wrong, _, right = line.partition("->")
        if wrong.isalpha() and right.isalpha() and part_of(wrong.lower()) == part:
            wrong_forms[right.lower()].append(wrong.lower())
    return dict(wrong_forms)


@cache
def gendered_words() -> dict[str, str]:
    """Each noun's counterpart, for plurals too. It is empty for a word that changes only as a title."""
    singulars = dict(english.COUNTERPARTS)
    for entry in json.loads(read_text(word_list_files("gendered-words")[0])):
        for other in (choice for choices in entry.get("gender_map", {}).values() for choice in choices):
            word, counterpart = entry["word"], other["word"]
            is_noun = word not in english.PRONOUNS and other["parts_of_speech"] != "NNP"
            if is_noun and (word + counterpart).isalpha() and word not in english.SELDOM_GENDERED:
                singulars.setdefault(word, counterpart)
    plurals = {_plural(word): _plural(counterpart) for word, counterpart in singulars.items()}
    return dict.fromkeys(english.SWAPPED_TITLES, "") | plurals | singulars


def _plural(noun: str) -> str:
    for ending, many in (("man", "men"), ("wife", "wives"), ("lady", "ladies")):
        if noun.endswith(ending):
            return noun.removesuffix(ending) + many
    return plural(noun)


@cache
def names_by_origin(part: PoolSplit) -> dict[Origin, Pools]:
    rows = [row for path in word_list_files("names-by-country") for row in csv.DictReader(read_lines(path))]
    pools: dict[Origin, Pools] = {}
    for origin, countries in COUNTRIES.items():
        by_role: dict[str, set[str]] = defaultdict(set)
        for row in (row for row in rows if row["Country"] in countries.split()):
            role = {"M": "male", "F": "female"}.get(row.get("Gender", ""), "surname")
            by_role[role].add(row["Romanized Name"].lower())
        either = by_role["male"] & by_role["female"]
        pools[origin] = {
            role: sorted(n for n in by_role[role] - either if _is_fit(fold(n), part)) for role in ROLES
        }
    return pools


@cache
def census_names(part: PoolSplit) -> Pools:
    """The Census's names in each role, the commonest first."""
    lists = name_lists()
    first_names = sorted(lists.census_first_names, key=lambda name: -lists.census_first_names[name])
    surnames = [
        name for name in lists.census_surnames if lists.is_usual(name) and not lists.is_first_name(name)
    ]
    by_role = {role: [name for name in first_names if lists.evident_gender(name) == role] for role in ROLES}
    return {role: [name for name in by_role[role] or surnames if _is_fit(name, part)] for role in ROLES}


def usual_names(part: PoolSplit) -> Pools:
    return {role: names[:_USUAL_NAMES] for role, names in census_names(part).items()}


@cache
def names_by_opening(part: PoolSplit) -> list[Pools]:
    """Pools whose names all begin with the same letters."""
    pools: dict[str, dict[Role, list[str]]] = defaultdict(lambda: {role: [] for role in ROLES})
    for role, names in census_names(part).items():
        for name in names:
            pools[name[:_OPENING]][role].append(name)
    return list(pools.values())


def _is_fit(name: str, part: PoolSplit) -> bool:
    is_other_word = name in english.SELDOM_NAMES or name in english.TITLES or name in english.AFTER_OBJECT
    return name.isalpha() and len(name) > 2 and not is_other_word and part_of(name) == part
