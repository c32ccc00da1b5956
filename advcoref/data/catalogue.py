"""The corpora that have names: what they are, who made them, and where their files are."""

import logging
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ..document import Document
from ..errors import unknown
from ..files import cache_dir
from . import published
from .download import Source, Unreachable, fetch, is_intact
from .faults import Faults
from .formats import read_files
from .published import SPLITS, Splits

log = logging.getLogger(__name__)

Kind = Literal["clusters", "gap", "winobias"]
Reader = Callable[[Sequence[Path], Faults], list[Document]]

STARTER = Path(__file__).parent / "starter"
GAP_SPLITS = {split: [f"gap-{split}.tsv"] for split in ("development", "validation", "test")}
FIRST_NAMES = "firstname-gender-score.txt"


@dataclass(frozen=True)
class Entry:
    summary: str
    licence: str
    credit: str
    folder: str  # under $ADVCOREF_DATA or the cache
    splits: Callable[[Path], Splits]
    sources: tuple[Source, ...] = ()  # none for what ships in the package
    read: Reader = read_files
    kind: Kind = "clusters"
    language: str = "en"
    singletons: bool = False


def _every_file(
    splits: Callable[[Path], Splits], beside: Callable[[str], str] | None = None
) -> Callable[[Path], list[str]]:
    def files(folder: Path) -> list[str]:
        names = [name for split in splits(folder).values() for name in split]
        return [*names, *map(beside, names)] if beside else names

    return files


_GUM = ("amir-zeldes/gum", "72ce5ac14978a324c2fd18d49484e65292cbe316", "")
_FOLD_LISTS = [
    name for fold in range(published.LITBANK_FOLDS) for name in published.litbank_lists(fold).values()
]
_STARTER_CREDIT = "Written and labelled by a language model for advcoref. Its scores are never a result."

CORPORA = {
    "ontogum": Entry(
        "English in many genres, in OntoNotes' scheme",
        "CC BY 4.0 (labels); the texts vary, and some are CC BY-NC-SA",
        "OntoGUM: Zhu, Pradhan and Zeldes (2021), from GUM (Zeldes 2017), labelled at Georgetown University",
        "ontogum",
        published.ontogum_splits,
        (
            Source(
                *_GUM,
                lambda _: ["splits.md"],
                "ad53909232ece4b7f9551a8a6710934ca7ee6965b5d97c62d46638921e025923",
            ),
            Source(
                *_GUM,
                _every_file(published.ontogum_splits, published.ontogum_types),
                "41e7a84ae860e9aea519e68a7ec3636ccb5cf0dac6f0a11a4a8deb1f3a00b758",
            ),
        ),
        published.read_ontogum,
    ),
    "litbank": Entry(
        "100 English novels' openings, with singletons; litbank:N is fold N",
        "CC BY 4.0",
        "LitBank: Bamman, Lewke and Mansoor (2020)",
        "litbank",
        published.litbank_splits,
        (
            Source(
                "dbamman/lrec2020-coref",
                "e30de53743d36d1ea2c9e7292c69477fa332713c",
                "data/",
                lambda _: _FOLD_LISTS,
                "7f6d68b9031dde83abedb24e46b9a2fc02acf4e40db611e6009bbac9fb6507bc",
            ),
            Source(
                "dbamman/litbank",
                "3e50db0ffc033d7ccbb94f4d88f6b99210328ed8",
                "",
                _every_file(published.litbank_splits, published.litbank_types),
                "db4b6732493b6bc0dce03769a563f199dff802dafd1281848793b8af9e4598f4",
            ),
        ),
        published.read_litbank,
        singletons=True,
    ),
    "gap": Entry(
        "A pronoun and two names, from Wikipedia",
        "Apache-2.0",
        "GAP: Webster, Recasens, Axelrod and Baldridge (2018)",
        "gap",
        lambda _: GAP_SPLITS,
        (
            Source(
                "google-research-datasets/gap-coreference",
                "83135f26025cdd705c04f77e940d0c9201116b80",
                "",
                _every_file(lambda _: GAP_SPLITS),
                "569caabf31c57ec197ab9f14f7031d1fe35d04ea4d17741e338e08b1009069a6",
            ),
        ),
        kind="gap",
    ),
    "winobias": Entry(
        "Occupations with and against gender stereotypes",
        "MIT",
        "WinoBias: Zhao, Wang, Yatskar, Ordonez and Chang (2018)",
        "winobias",
        published.winobias_splits,
        (
            Source(
                "uclanlp/corefBias",
                "0bce984dd081bbc10b0622f326727a024c607895",
                "WinoBias/wino/",
                _every_file(published.winobias_splits),
                "041a0aec4f3dc6a603c95ca88647f22b841568095db5b30099419c094a922286",
            ),
        ),
        published.read_winobias,
        kind="winobias",
    ),
    "ancor": Entry(
        "Spoken French, with mention features and typed links",
        "CC BY-NC-SA 4.0 (ESLO); CC BY-SA 4.0 (OTG, UBS)",
        "ANCOR: Muzerelle et al. (2014), with the split of Grobol's DeCOFre",
        "ancor-tei",
        published.ancor_splits,
        (
            Source(
                "LoicGrobol/decofre",
                "2ac9024cc3346ee1b7df1b257d47820d31f903f7",
                "datasets/ancor/",
                lambda _: ["ancor.json"],
                "9488e35358586f51da128b2680305c5d1c25260f2d24a2c57012ba41a92c2420",
            ),
            Source(
                "JyLIU-emma/MWE_coref",
                "bfcc584ccf1734378b64635e32573a78d57a028a",
                "1_corpus/ANCOR/",
                _every_file(published.ancor_splits),
                "0a2d9ae5b703dd89e5bb548f70f6836cf0aef112a55eef712fad733bbeaae367",
            ),
        ),
        language="fr",
        singletons=True,
    ),
    "starter": Entry(
        "Short model-labelled documents, to try things on",
        "Apache-2.0",
        _STARTER_CREDIT,
        "starter",
        lambda _: {split: [f"{split}.jsonl"] for split in SPLITS},
    ),
    "starter-gap": Entry(
        "Model-labelled rows in GAP's format, to try things on",
        "Apache-2.0",
        _STARTER_CREDIT,
        "starter",
        lambda _: {"test": ["gap.tsv"]},
        kind="gap",
    ),
}
_NAMES = Source(
    "sanjayss34/adv_coref",
    "ba48f4c3d7b3f8a2a31317e6c6746b643dda77be",
    "",
    lambda _: [FIRST_NAMES],
    "d7a8209d2b85326f093981da631596cffee746621336a0afa9aa79728e83b429",
)


def resource(name: str) -> Path:
    """A file that is found as corpora are. `names` is Subramanian and Roth's list of first names."""
    if name != "names":
        raise unknown("resource", name, ["names"])
    return locate("names/adv_coref", (_NAMES,)) / FIRST_NAMES


def on_disk(folder: str, sources: Sequence[Source]) -> Path | None:
    """Where the files already are, if anywhere. Nothing is verified or downloaded."""
    if not sources:
        return STARTER
    own = os.environ.get("ADVCOREF_DATA")
    places = [*([Path(own).expanduser() / folder] if own else []), cache_dir("corpora", folder)]
    return next((place for place in places if place.is_dir()), None)


def locate(folder: str, sources: Sequence[Source]) -> Path:
    """Look in `$ADVCOREF_DATA`, then in the cache, then download."""
    place, cached = on_disk(folder, sources), cache_dir("corpora", folder)
    if place and place != cached:
        if not is_intact(sources, place):
            log.warning(
                "%s differs from the pinned release, so its scores may not compare with others'.", place
            )
        return place
    try:
        return fetch(sources, cached)
    except Unreachable as error:
        state = f"in {cached} is damaged" if place else "is not on disk"
        raise Unreachable(
            f"{folder} {state}, and {error} Without a network, put its files in $ADVCOREF_DATA/{folder}."
        ) from error
