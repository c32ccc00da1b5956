"""Word lists that are downloaded as the corpora are."""

from pathlib import Path

from .download import Source
from .entry import locate

WORD_LISTS = {  # by their folders
    # Subramanian and Roth's first names, each with the share of its bearers who are male.
    "names/adv_coref": Source(
        "sanjayss34/adv_coref/ba48f4c3d7b3f8a2a31317e6c6746b643dda77be/",
        lambda _: ["firstname-gender-score.txt"],
        "d7a8209d2b85326f093981da631596cffee746621336a0afa9aa79728e83b429",
    ),
    # Real misspellings, as `wrong->right`.
    "misspellings": Source(
        "codespell-project/codespell/b69d26d50765ba513dbd009fce882d4de338037c/",
        lambda _: ["codespell_lib/data/dictionary.txt"],
        "6e4d01f8fa6240da8366528de3446ce8164d8c9f24631e4ca9a3c0787a583c37",
    ),
    # English words for people, some with a counterpart of the other gender.
    "gendered-words": Source(
        "ecmonsen/gendered_words/5a75616c917bed7f32415526bce7c781c2be5296/",
        lambda _: ["gendered_words.json"],
        "8bc25b49b4f637679af3f40db2485b4cd15615c9d4320d31744441474164673e",
    ),
    # The commonest names of each country.
    "names-by-country": Source(
        "sigpwned/popular-names-by-country-dataset/eb62e13d4d62dd96cdfae79d293a02066352205f/",
        lambda _: ["common-forenames-by-country.csv", "common-surnames-by-country.csv"],
        "488cc50413c96441e34400665205b9f9bda535288d738178327a51586961c350",
    ),
}


def word_list_files(name: str) -> list[Path]:
    folder = locate(name, [WORD_LISTS[name]])
    return [folder / file for file in WORD_LISTS[name].files(folder)]
