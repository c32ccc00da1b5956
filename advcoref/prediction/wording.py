"""How a name is written in the place of a mention: its article, capital, possessive and verb."""

from collections.abc import Iterator, Mapping

from ..core.document import Span
from ..text.languages import english
from ..text.tags import guess_tags
from .choosing import Choice, Chooser
from .names import Name, spell

# Names that hold pronouns for other names would otherwise grow without end.
MOST_CHARACTERS, DEEPEST = 200, 20
AFTER_POSSESSOR = ("NN", "JJ", "CD", "VBG", "VBN", "RBS", "``")  # how the tag of the next word begins
OBJECTS = (english.DETERMINERS - {"that"}) | english.word_set(
    "me you him it us them himself herself itself something everything nothing two three"
)
NAMING = english.word_set("called considered deemed named")  # "she's called a genius" is passive
PAIRED_MARKS = ("`", '"', "*", "“”", "‘’")


class Wording:
    """Writes the names in `chosen`, which `chooser` gave."""

    def __init__(self, chooser: Chooser, chosen: Mapping[Span, Choice]):
        self.chosen, self.namer, self.tags = chosen, chooser.namer, chooser.tags
        self.text, self.offsets = chooser.text, chooser.offsets
        self.words, self.forms = self.namer.words, self.namer.forms
        longer = [span for span in chooser.document.mentions if span.end > span.start]
        self.openings, self.endings = {span.start for span in longer}, {span.end for span in longer}
        self.apostrophe = max("'’", key=self.text.count)
        self.written: dict[tuple[Span, bool], str] = {}
        self.unfinished: set[Span] = set()

    def name_for(self, span: Span) -> str:
        """The chosen name as it would stand in the middle of a line, in the possessive if `span` is."""
        name, is_possessive = self.chosen[span].name, self._is_possessive(span)
        written = name if isinstance(name, str) else name.known_as or self._write(name, is_possessive)
        if not is_possessive or written.endswith(("'s", "’s")):
            return written
        is_personal_name = isinstance(name, str) or (name.is_person and name.kind == "name")
        is_singular = is_personal_name or written.endswith(english.SINGULAR_ENDINGS)
        return written + self.apostrophe + ("s" if is_singular or not written.endswith("s") else "")

    def in_place_of(self, span: Span) -> str:
        """`name_for`, with a capital where the mention had one, and no second full stop."""
        written, word = self.name_for(span), span.start
        if self.words[word] == "I":
            has_capital = word in self.namer.firsts or self.words[word - 1] in ('"', "“", "``")
        else:
            has_capital = self.words[word][0].isupper()
        if has_capital and not any(map(str.isupper, written[:2])):  # "iPhone" stays as it is
            written = written[:1].upper() + written[1:]
        following = self.text[(end := self.offsets[span.end][1]) : end + 2]
        return written.removesuffix(".") if following.startswith(".") and following != ".." else written

    def agreeing_verbs(self, span: Span) -> Iterator[tuple[int, str]]:
        """The words around a replaced pronoun that must change with it, each with its new form."""
        word, pronoun = span.start, self.namer.pronoun_class(span)
        if pronoun is None:
            return
        becomes_third = self.forms[word] in ("i", "you") and not self._is_conjunct(word)
        contractions = english.THIRD_PERSON_CONTRACTIONS if becomes_third else english.CONTRACTIONS
        if self._form(word + 1) == "'d":
            contractions = {"'d": " had" if self._is_participle(self._past_adverbs(word + 2)) else " would"}
        if self._form(word + 1) == "'s" and self.forms[word] in ("he", "she", "it"):
            contractions = {"'s": verb} if (verb := self._is_or_has(word + 1)) else {}
        if self._form(word + 1) in contractions:
            is_attached = self.offsets[word][1] == self.offsets[word + 1][0]
            yield word + 1, contractions[self.forms[word + 1]][not is_attached :]
        elif becomes_third and (at := self._verb_of(word)) is not None:
            form = _third_person(self.forms[at])
            yield at, form.capitalize() if self.words[at].istitle() else form

    def _is_or_has(self, contraction: int) -> str | None:
        """What an 's stands for. None where it may be either, as in "he's gone"."""
        verb = self._past_adverbs(contraction + 1)
        form, after = self._form(verb), self._form(verb + 1)
        if form in ("been", "got", "gotten", "had", "become", "come"):
            return " has"
        if not (self._is_participle(verb) or self.tags.get(verb) in ("VBD", "VB", "VBP")) or form == "better":
            return " is"
        has_object = after in OBJECTS
        if form in NAMING or (form in english.STATES and not has_object) or after in ("by", "of"):
            return None if form in NAMING and has_object else " is"
        return " has" if has_object else None

    def _verb_of(self, subject: int) -> int | None:
        """The verb that "I" or "you" is the subject of, if it would differ after a name."""
        before = subject - 1 - (self._form(subject - 1) == "n't")
        earlier = self._form(before - 1)
        if self._form(before) in english.AUXILIARIES:
            opens_clause = earlier in english.BEFORE_INVERSION or not earlier.isalnum()
            if before in self.namer.firsts or opens_clause:  # a question
                return before if self.forms[before] in english.THIRD_PERSON_VERBS else None
        verb = self._past_adverbs(subject + 1)
        form, tag = self._form(verb), self.tags.get(verb)
        is_object = self.forms[subject] == "you" and self.tags.get(subject - 1, "").startswith(("VB", "TO"))
        if form in english.AUXILIARIES:
            return verb if form in english.THIRD_PERSON_VERBS and not (is_object and tag == "VB") else None
        if self._is_participle(verb) or self._form(verb + 1) == "n't" or not form.isalpha():
            return None
        may_be_verb = tag == "VB" or (tag == "NN" and verb > subject + 1)  # as word lists tag it
        return verb if tag == "VBP" or (may_be_verb and not is_object) else None

    def _past_adverbs(self, word: int) -> int:
        """The first word from this one on that is no adverb."""
        while True:
            form = self._form(word)
            ends_as_one = form.endswith("ly") and not (form.endswith("ply") or form in english.NOT_ADVERBS)
            if not (form in english.ADVERBS or self.tags.get(word) == "RB" or ends_as_one):
                return word
            word += 1

    def _is_participle(self, word: int) -> bool:
        form = self._form(word)
        is_regular = form.endswith("ed") and not form.endswith("eed")
        is_irregular = form in english.IRREGULAR_PAST or form in english.PARTICIPLES
        return is_regular or is_irregular or self.tags.get(word) == "VBN"

    def _is_conjunct(self, word: int) -> bool:
        """As in "Tom and I are"."""
        return self._form(word - 1) == "and" and (word in self.endings or word - 2 in self.namer.firsts)

    def _form(self, word: int) -> str:
        return self.forms[word] if 0 <= word < len(self.forms) else ""

    def _is_possessive(self, span: Span) -> bool:
        form = self.forms[span.end]
        if span.start < span.end:
            return form in ("'s", "'")
        if form == "her":
            return span.start in self.openings or self.tags[span.start] == "PRP$"
        return form in english.POSSESSIVE_PRONOUNS or form in english.SPEECH_POSSESSIVES

    def _write(self, name: Name, is_possessive: bool) -> str:
        key = (name.mention, is_possessive)
        if key not in self.written:
            words = self._shortened(name, is_possessive)
            self.unfinished.add(name.mention)
            written = self._joined(name, words, with_names=len(self.unfinished) < DEEPEST)
            self.unfinished.remove(name.mention)
            if len(written) > MOST_CHARACTERS:
                written = self._joined(name, words, with_names=False)
            self.written[key] = _balanced(written)
        return self.written[key]

    def _shortened(self, name: Name, is_possessive: bool) -> list[int]:
        """Its words, less a clause that only the tags show, as in "the man standing there"."""
        words = self.namer.without_prepositions(name.words) if is_possessive else list(name.words)
        for at, word in enumerate(words[1:], 1):
            is_participle = self.tags[word] in ("VBG", "VBN", "VBD") and self.words[word].islower()
            following = self.tags[words[at + 1]] if word != words[-1] else ""
            modifies_next = following.startswith("NN")
            is_aside = self.forms[word] == "," and following.startswith(("RB", "VB"))
            opens_clause = is_aside or (is_participle and not modifies_next)
            if opens_clause and self.tags[words[at - 1]].startswith("NN"):
                return words[:at]
        # In "McDonald's grew" the ending is part of the name, since nothing follows that it could own.
        after = words[-1] + 1
        if after == name.mention.end and self.forms[after] == "'s" and not name.is_person:
            owns = self.tags.get(after + 1, "").startswith(AFTER_POSSESSOR)
            if not owns and all(self.words[word][0].isupper() for word in words):
                words.append(after)
        return words

    def _joined(self, name: Name, words: list[int], *, with_names: bool) -> str:
        pieces = {word: self.words[word] for word in words} | {words[0]: self._opening(name)}
        for word in words if with_names else ():
            choice = self.chosen.get(Span(word, word))
            if choice and (isinstance(choice.name, str) or choice.name.mention not in self.unfinished):
                pieces[word] = self.name_for(Span(word, word))
        return spell(pieces, self.offsets)

    def _opening(self, name: Name) -> str:
        """Its first word, without the capital that a sentence's start gave it. "A man" is now "the man"."""
        word, is_phrase = name.words[0], len(name.words) > 1
        written, form = self.words[word], self.forms[word]
        is_first = word in self.namer.firsts
        if is_phrase and form in ("a", "an") and (is_first or written.islower()):
            return written if self._form(word + 1) in english.AFTER_IDIOMATIC_ARTICLE else "the"
        if is_phrase and written.istitle() and form in english.PHRASE_OPENERS and form != "a":
            return form if is_first or form in english.DETERMINERS else written
        return form if is_first and written.istitle() and self._is_common(name) else written

    def _is_common(self, name: Name) -> bool:
        """Whether the word that opens both `name` and a sentence is an ordinary one. In doubt, no."""
        word, seen = name.words[0], self.namer.inside_sentences
        if name.kind == "name" or self.words[word] in seen or self._form(word + 1) == "'s":
            return False
        if self.forms[word] in seen:
            return True
        tag = self.tags[word]
        if len(name.words) > 1:
            return not tag.startswith("NNP")
        # A word in -s may be a name or a plural. Its pronouns and its verb tell.
        return name.is_plural and "NNS" in (tag, guess_tags(self.words[word : word + 2])[0])


def _third_person(verb: str) -> str:
    if verb in english.THIRD_PERSON_VERBS:
        return english.THIRD_PERSON_VERBS[verb]
    if verb.endswith("y") and verb[-2:-1] not in "aeiou":
        return f"{verb[:-1]}ies"
    return verb + ("es" if verb.endswith(("s", "sh", "ch", "x", "z", "o")) else "s")


def _balanced(name: str) -> str:
    """Without a quote or a mark of emphasis whose partner was cut off with the rest of the mention."""
    for marks in PAIRED_MARKS:
        if marks[0] in name and (name.count(marks[0]) % 2 if len(marks) == 1 else marks[1] not in name):
            name = name.replace(marks[0], "")
    return name.replace("**", "") if name.count("**") % 2 else name
