"""Word lists that are downloaded as the corpora are."""

from pathlib import Path

from .download import Source
from .entry import locate

FIRST_NAMES = "firstname-gender-score.txt"
MISSPELLINGS = "codespell_lib/data/dictionary.txt"
GENDERED_WORDS = "gendered_words.json"
NAMES_BY_COUNTRY = ("common-forenames-by-country.csv", "common-surnames-by-country.csv")

_NAMES = Source(
    "sanjayss34/adv_coref",
    "ba48f4c3d7b3f8a2a31317e6c6746b643dda77be",
    "",
    lambda _: [FIRST_NAMES],
    "d7a8209d2b85326f093981da631596cffee746621336a0afa9aa79728e83b429",
)
_MISSPELLINGS = Source(
    "codespell-project/codespell",
    "b69d26d50765ba513dbd009fce882d4de338037c",
    "",
    lambda _: [MISSPELLINGS],
    "6e4d01f8fa6240da8366528de3446ce8164d8c9f24631e4ca9a3c0787a583c37",
)
_GENDERED_WORDS = Source(
    "ecmonsen/gendered_words",
    "5a75616c917bed7f32415526bce7c781c2be5296",
    "",
    lambda _: [GENDERED_WORDS],
    "8bc25b49b4f637679af3f40db2485b4cd15615c9d4320d31744441474164673e",
)
_NAMES_BY_COUNTRY = Source(
    "sigpwned/popular-names-by-country-dataset",
    "eb62e13d4d62dd96cdfae79d293a02066352205f",
    "",
    lambda _: NAMES_BY_COUNTRY,
    "488cc50413c96441e34400665205b9f9bda535288d738178327a51586961c350",
)


def first_names_file() -> Path:
    """Subramanian and Roth's list of first names, each with the share of its bearers who are male."""
    return locate("names/adv_coref", (_NAMES,)) / FIRST_NAMES


def misspellings_file() -> Path:
    """codespell's real misspellings, as `wrong->right`."""
    return locate("misspellings", (_MISSPELLINGS,)) / MISSPELLINGS


def gendered_words_file() -> Path:
    """English words for people, some with a counterpart of the other gender."""
    return locate("gendered-words", (_GENDERED_WORDS,)) / GENDERED_WORDS


def names_by_country_files() -> list[Path]:
    """The commonest forenames of each country, and its commonest surnames."""
    folder = locate("names-by-country", (_NAMES_BY_COUNTRY,))
    return [folder / name for name in NAMES_BY_COUNTRY]
