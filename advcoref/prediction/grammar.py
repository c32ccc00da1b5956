"""Links that English grammar forbids, and that a model makes all the same."""

from collections.abc import Iterator, Sequence

from ..text.languages import english
from .names import Name, Namer


def ruled_out(names: Sequence[Name], namer: Namer) -> Iterator[int]:
    """The places of the pronouns that cannot belong to the cluster of these mentions."""
    genders: dict[frozenset[str], str] = {}  # of each name, from the first pronoun after it
    for place, (name, phrase) in enumerate(zip(names, namer.nearest_phrases(names), strict=True)):
        gender = namer.pronoun_class(name.mention)
        clashes = gender in ("male", "female") and genders.setdefault(phrase.key, gender) != gender
        if clashes or (place and _is_object_of(name, names[place - 1], namer)):
            yield place


def _is_object_of(pronoun: Name, subject: Name, namer: Namer) -> bool:
    """In "Acme shall repay it", "it" is not Acme, which would be "itself"."""
    (word, end), forms = pronoun.mention, namer.forms
    if word != end or forms[word] not in english.OBJECT_PRONOUNS or not 0 < word - subject.mention.end < 6:
        return False
    before, after = forms[subject.mention.start - 1], "".join(forms[word + 1 : word + 2])
    between = forms[subject.mention.end + 1 : word]
    verbs = [form for form in between if form not in english.AUXILIARIES and form not in ("not", "n't")]
    has_one_verb = len(verbs) == 1 and verbs == between[-1:] and verbs[0].isalpha()
    if not has_one_verb or verbs[0] in english.AFTER_OBJECT or verbs[0] in english.COORDINATORS:
        return False
    is_subject = subject.mention.start in namer.firsts or before in (",", *english.BEFORE_CLAUSES)
    # Otherwise "her" may be a possessive, and "it" the subject of a clause, as in "Acme said it left".
    ends_phrase = forms[word] in ("him", "them") or not after.isalnum() or after in english.PREPOSITIONS
    return is_subject and ends_phrase
