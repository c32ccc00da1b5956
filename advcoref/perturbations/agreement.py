"""The verbs of which a pronoun is the subject, as they are with a plural one."""

from ..text import english
from .pronouns import SUBJECT, Pronoun, cased_like


def plural_verbs(pronoun: Pronoun) -> dict[int, str]:
    """By position: `is` in `Is she` and `she never is`, and both verbs of `she sings and dances`."""
    if pronoun.form != SUBJECT:
        return {}
    (start, end), at, tags = pronoun.sentence, pronoun.position, pronoun.tags
    words = {n: pronoun.words[n].lower() for n in range(start, end + 1)}

    def next_verb(position: int) -> int:
        """The first word past `position` that is no adverb."""
        later = range(position + 1, end + 1)
        return next((n for n in later if not _is_adverb(words[n], tags[n])), end + 1)

    first = next_verb(at)
    if words.get(first) in (",", "(") and (closed := _closing(words, first)):  # she, like Ann, sings
        verb = next_verb(closed)
        first = verb if _is_singular(words.get(verb), tags.get(verb)) else first
    before = at - 1 - (words.get(at - 1) in ("n't", "n’t"))
    if words.get(before) in english.PLURAL_VERBS and _is_inverted(words, tags, before, first):
        return {before: cased_like(pronoun.words[before], english.PLURAL_VERBS[words[before]])}
    if words.get(before) in english.AUXILIARIES and tags.get(first) == "VB":  # could she pass
        return {}

    # Straight after its subject a verb is often mistagged, but it can be nothing else.
    verbs = [first] if words.get(first, "").endswith("s") and not words[first].endswith(("ss", "us")) else []
    for n in range(first + 1, end):
        if words[n] in english.SUBJECTS or words[n] in english.CLAUSE_OPENERS:
            break
        if words[n] in ("and", "but", "or", ",", "yet"):
            verb = next_verb(n)
            goes_on = words[n] != "," or (verbs and words.get(verb + 1) not in english.SUBJECTS)
            if goes_on and _is_singular(words.get(verb), tags.get(verb)):
                verbs.append(verb)
    plurals = {
        n: _plural(words[n], words.get(next_verb(n), ""), tags.get(next_verb(n) + 1, "")) for n in verbs
    }
    return {n: cased_like(pronoun.words[n], plural) for n, plural in plurals.items() if words[n] != "as"}


def _is_adverb(word: str, tag: str) -> bool:
    return tag.startswith("RB") or word in english.ADVERBS or word.endswith(("ly", "self"))


def _is_singular(word: str | None, tag: str | None) -> bool:
    return word in english.PLURAL_VERBS or (tag == "VBZ" and str(word).endswith("s"))


def _closing(words: dict[int, str], opening: int) -> int | None:
    return next((n for n in words if n > opening and words[n] in (",", ")")), None)


def _is_inverted(words: dict[int, str], tags: dict[int, str], auxiliary: int, following: int) -> bool:
    """`Was she glad`, but not `The trouble was she left`."""
    before = words.get(auxiliary - 1, "")
    opens_clause = before in english.BEFORE_INVERSION or not before.isalpha()
    has_own_verb = tags.get(following) in ("VBZ", "MD") or words.get(following) in english.PLURAL_VERBS
    return opens_clause and not has_own_verb


def _plural(verb: str, following: str, next_tag: str) -> str:
    if verb in english.POSSESSIVE_MARKS:  # she's been, and she's sold it; but she's tired of it
        is_participle = following.endswith(("ed", "en")) or following in english.IRREGULAR_PAST
        is_perfect = following in ("been", "got", "had", "done") or (
            is_participle and next_tag.startswith(("DT", "PRP", "NN", "CD"))
        )
        return verb[0] + ("ve" if is_perfect else "re")
    if verb in english.PLURAL_VERBS:
        return english.PLURAL_VERBS[verb]
    if verb.endswith("ies") and len(verb) > 4:
        return verb[:-3] + "y"
    return verb[:-2] if verb.endswith(("sses", "shes", "ches", "xes", "zzes", "goes")) else verb[:-1]
