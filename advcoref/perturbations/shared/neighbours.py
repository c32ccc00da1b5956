"""The article before a replaced word and the possessive after it, which depend on how it is spelt."""

from collections.abc import Iterable

from ...core.document import Document
from ...core.edits import Edit
from ...leakage.orthography import APOSTROPHES, fold


def with_fitting_neighbours(document: Document, replacements: Iterable[Edit]) -> list[Edit]:
    """Edits of one word for one, with those that `an Andy` and `Thomas ' sister` then need."""
    words, edits = document.words, {edit.start: edit for edit in replacements}
    starts = {sentence.start for sentence in document.sentence_spans}
    for at, edit in list(edits.items()):
        old, new = words[at], edit.new[0]
        article = words[at - 1] if at not in starts else ""
        is_article = article in ("a", "an", "An") or (article == "A" and at - 1 in starts)
        if is_article and _opens_with_vowel(old) != _opens_with_vowel(new):
            edits[at - 1] = Edit.replace(at - 1, article[0] + "n" * _opens_with_vowel(new), group=edit.group)
        if old.endswith("s") and not new.endswith("s") and _is_bare_possessive(words, at + 1):
            edits[at + 1] = Edit.replace(at + 1, words[at + 1] + "s", group=edit.group)
        elif old.endswith(("s'", "s’")) and new[-2] != "s":
            edits[at] = edit._replace(new=(new + "s",))
    return list(edits.values())


def _opens_with_vowel(word: str) -> bool:
    folded = fold(word)
    return folded.startswith(tuple("aeiou")) and not folded.startswith(("eu", "uly", "uri"))


def _is_bare_possessive(words: tuple[str, ...], at: int) -> bool:
    """Whether the word is an apostrophe that closes no quotation of the few words before it."""
    if at >= len(words) or words[at] not in APOSTROPHES:
        return False
    marks = (n for n in range(max(at - 10, 0), at) if words[n] in ("'", "‘", "`"))
    return all(n and words[n - 1].endswith("s") and words[n] == "'" for n in marks)
