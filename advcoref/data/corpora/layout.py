"""Which files under a user's path belong to which split."""

import logging
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from ...core.errors import DataError, unknown
from ..formats.conll import SKELETON_ADVICE
from ..formats.documents import document_files, files_under, format_of, holds_documents
from ..formats.gap import holds_examples
from ..textfile import extension
from .entry import SPLITS
from .language import CODES, identify_language

log = logging.getLogger(__name__)

SPLIT_NAMES = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("dev", "development", "val", "valid", "validation"), "dev"),
    **dict.fromkeys(("test", "testing"), "test"),
}
LANGUAGES = {"english": "en", "chinese": "zh", "arabic": "ar"}
BY_E2E_COREF = re.compile(rf"(train|dev|test)\.({'|'.join(LANGUAGES)})(\.\d+)?\..+")  # 128 marks subwords
BY_COREFUD = re.compile(r"([a-z]{2,3})_[a-z0-9]+-(?:coref)?ud-")  # es_ancora-corefud-dev.conllu
TREE = re.compile(r"(.*)/(train|development|test|conll-2012-test)/data/([a-z]+)/annotations/")
RAW_RELEASE_ADVICE = (
    "is the LDC's raw OntoNotes release, which has no CoNLL columns or splits. Download the CoNLL-2012 "
    "shared task's skeleton files and scripts, run `skeleton2conll.sh -D "
    "ontonotes-release-5.0/data/files/data conll-2012`, and give the conll-2012 folder."
)


def find_splits(path: Path, language: str | None = None) -> tuple[dict[str, list[Path]], str]:
    """Each split's files, under `all` if there are no splits, and the language, given or inferred."""
    parts, code = _find_parts(path, language)
    files = [file for part in parts.values() for file in part]
    if format_of(files[0]) == "tei":  # ANCOR's
        return parts, "fr"
    # The training split is often by far the largest, so the others are sampled.
    sample = [file for split, part in parts.items() if split != "train" for file in part]
    return parts, code or _language_in_names(files) or identify_language(sample, path)


def _find_parts(path: Path, language: str | None) -> tuple[dict[str, list[Path]], str | None]:
    code = LANGUAGES.get(language or "", language)
    if not path.is_dir():
        return {"all": [path]}, code
    files = files_under(path)
    gold = [file for file in files if file.name.removesuffix(".gz").endswith("gold_conll")]
    if tree := _conll_tree(gold, language):
        return tree
    if not any(map(holds_documents, files)):
        if any(file.name.endswith("_skel") for file in files):
            raise DataError(SKELETON_ADVICE, path)
        if any(file.suffix in (".onf", ".coref") for file in files):
            raise DataError(RAW_RELEASE_ADVICE, path)
        tables = [file for file in files if extension(file) in (".tsv", ".csv") and holds_examples(file)]
        if tables:
            return _by_name(tables, path, keep_names=True), code
    files, code = _one_language(document_files(path), code, path)
    return _by_name(files, path), code


def _language_in_names(files: Sequence[Path]) -> str | None:
    """What e2e-coref's or CorefUD's names say, if all the files' say the same."""

    def named(file: Path) -> str | None:
        if match := BY_E2E_COREF.fullmatch(file.name):
            return LANGUAGES[match[2]]
        match = BY_COREFUD.match(file.name)
        return CODES.get(match[1], match[1]) if match else None

    codes = set(map(named, files))
    return codes.pop() if len(codes) == 1 else None


def _one_language(files: Sequence[Path], code: str | None, folder: Path) -> tuple[list[Path], str | None]:
    """Of e2e-coref's files for each split, take those of one language, preferring whole words."""
    named = {file: match for file in files if (match := BY_E2E_COREF.fullmatch(file.name))}
    if not named:
        return list(files), code
    present = {LANGUAGES[match[2]] for match in named.values()}
    code = code or ("en" if "en" in present else min(present))
    if code not in present:
        raise unknown("language", code, present)
    best: dict[tuple[Path, str], Path] = {}
    for file in sorted(named, key=lambda file: bool(named[file][3])):
        if LANGUAGES[named[file][2]] == code:
            best.setdefault((file.parent, named[file][1]), file)
    if len(best) < len(files):
        log.info("%s: reading %s.", folder, ", ".join(sorted(file.name for file in best.values())))
    return sorted(best.values()), code


def _conll_tree(files: Sequence[Path], language: str | None) -> tuple[dict[str, list[Path]], str] | None:
    releases: dict[str, dict[tuple[str, str], list[Path]]] = defaultdict(lambda: defaultdict(list))
    for file in files:
        if match := TREE.match(file.absolute().as_posix()):
            releases[match[3]][match[1], match[2]].append(file)
    if not releases:
        return None
    language = next((name for name, code in LANGUAGES.items() if code == language), language)
    language = language or ("english" if "english" in releases else min(releases))
    if language not in releases:
        raise unknown("language", language, releases)
    # One version of each split: the shared task's own (v4) where there are several.
    folders = sorted(
        releases[language], key=lambda key: ("/v4/" not in key[0], key[1] != "conll-2012-test", key)
    )
    by_split: dict[str, list[Path]] = {}
    for release, split in folders:
        by_split.setdefault(SPLIT_NAMES.get(split, "test"), releases[language][release, split])
    parts = {split: by_split[split] for split in SPLITS if split in by_split}
    return parts, LANGUAGES.get(language, language)


def _by_name(files: Sequence[Path], folder: Path, *, keep_names: bool = False) -> dict[str, list[Path]]:
    """A file belongs to the split that the first of its folders, or else its own name, has as a word."""
    by_split: dict[str, list[Path]] = defaultdict(list)
    for file in files:
        words = re.findall("[a-z]+", file.relative_to(folder).as_posix().lower())
        word = next((word for word in words if word in SPLIT_NAMES), "all")
        is_kept = keep_names and word in ("development", "validation")
        by_split[word if is_kept else SPLIT_NAMES.get(word, word)].append(file)
    strays = by_split.pop("all", [])
    # A few files of many that happen to have "test" in their titles do not make a split.
    if len(by_split) < 2 or len(strays) > sum(map(len, by_split.values())):
        return {"all": list(files)}
    if strays:
        log.warning(
            "%s: ignored %d file(s) named for no split, such as %s.", folder, len(strays), strays[0].name
        )
    return dict(sorted(by_split.items(), key=lambda split: SPLITS.index(SPLIT_NAMES[split[0]])))
