"""The verbs of which a pronoun is the subject, as they are with a plural one."""

from collections.abc import Iterator, Sequence

from ...core.document import Syntax
from ...text.languages import english
from .pronouns import SUBJECT, Pronoun, cased_like

_OBJECT_TAGS = ("DT", "PRP", "NN", "CD")


def plural_verbs(pronoun: Pronoun, syntax: Sequence[Syntax] | None) -> dict[int, str]:
    """The plural of each of the pronoun's verbs, by position: from the tree if there is one, or by rule."""
    if pronoun.form != SUBJECT:
        return {}
    sentence = _Sentence(pronoun)
    has_tree = syntax and (syntax[pronoun.position].relation or "").startswith("nsubj")
    plurals = {}
    for at in sentence.verbs_in_tree(syntax) if syntax and has_tree else sentence.verbs_by_rule():
        verb = sentence.word(at)
        if verb in english.POSSESSIVE_MARKS:
            is_has = sentence.is_has(at) and not (syntax and syntax[at].relation in ("aux:pass", "cop"))
            plurals[at] = verb[0] + ("ve" if is_has else "re")
        else:
            plurals[at] = _plural(verb)
    return {at: cased_like(pronoun.words[at], plural) for at, plural in plurals.items()}


class _Sentence:
    """A subject pronoun's sentence. Positions count from the start of the document."""

    def __init__(self, pronoun: Pronoun):
        self.subject, self.end = pronoun.position, pronoun.sentence.end
        positions = range(pronoun.sentence.start, self.end + 1)
        self.words = {at: pronoun.words[at].lower() for at in positions}
        self.tags = {at: pronoun.tags[at] for at in positions}

    def word(self, at: int) -> str:
        return self.words.get(at, "")

    def tag(self, at: int) -> str:
        return self.tags.get(at, "")

    def verbs_in_tree(self, syntax: Sequence[Syntax]) -> list[int]:
        def below(head: int, *relations: str) -> list[int]:
            dependents = (at for at in self.words if syntax[at].head == head)
            return [at for at in dependents if (syntax[at].relation or "").startswith(relations)]

        head = syntax[self.subject].head
        if head not in self.words or head is None:
            return []
        predicates = [head]
        for predicate in predicates:  # grows as it goes
            joined = (at for at in below(predicate, "conj", "parataxis") if at not in predicates)
            predicates += [at for at in joined if not below(at, "nsubj", "csubj", "expl")]
        verbs = [at for head in predicates for at in (head, *below(head, "aux", "cop"))]
        # In "the trouble is she sings", both verbs hang on "sings".
        if syntax[self.subject].relation != "nsubj:outer" and below(head, "nsubj:outer", "csubj:outer"):
            verbs = [at for at in verbs if at > self.subject]
        elif syntax[self.subject].relation == "nsubj:outer" and len(below(head, "nsubj")) > 1:
            verbs = below(head, "cop")[:1]
        return [at for at in verbs if self._is_singular(at)]

    def verbs_by_rule(self) -> list[int]:
        first = self._past_adverbs(self.subject)
        if self.word(first) in (",", "("):  # she, like Ann, sings
            closed = next((at for at in self.words if at > first and self.word(at) in (",", ")")), first)
            if self._is_singular(verb := self._past_adverbs(closed)):
                first = verb
        before = self.subject - 1 - (self.word(self.subject - 1) in ("n't", "n’t"))
        if self._is_inverted(before, first):
            return [before]
        if self.word(before) in english.AUXILIARIES and self.tag(first) == "VB":  # could she pass
            return []
        # Straight after its subject a verb is often mistagged, but it can be nothing else.
        verbs = [first] if self._ends_like_a_verb(first) else []
        return [*verbs, *self._coordinated(first, is_present=bool(verbs) and self.word(first) != "was")]

    def _coordinated(self, first: int, is_present: bool) -> Iterator[int]:
        latest = first
        for at in range(first + 1, self.end):
            word = self.word(at)
            is_subject = word in english.SUBJECTS and (
                word not in ("it", "you") or self.tag(self._past_adverbs(at)).startswith(("VB", "MD"))
            )
            if is_subject or word in english.CLAUSE_OPENERS:
                return
            if word not in ("and", "but", "or", ",", "yet"):
                continue
            verb = self._past_adverbs(at)
            if word == "," and not (
                self._ends_like_a_verb(first) and self.word(verb + 1) not in english.SUBJECTS
            ):
                continue
            # Taggers take "dances" for a noun in "sings and dances", and in "rises and dances a jig".
            is_mistagged = (
                is_present
                and self._ends_like_a_verb(verb)
                and (self._past_adverbs(latest) == at or self.tag(verb + 1) in ("DT", "PRP$", "RP"))
            )
            if verb != latest and (self._is_singular(verb) or is_mistagged):
                yield (latest := verb)

    def is_has(self, at: int) -> bool:
        """Whether the 's at `at` is that of `she's won`, and not that of `she's tired`."""
        following = self._past_adverbs(max(at, self.subject))
        word, next_tag = self.word(following), self.tag(following + 1)
        if word in english.STATES:
            return next_tag.startswith(("DT", "PRP")) and word not in ("called", "considered", "named")
        is_participle = self.tag(following) in ("VBN", "VBD") or word in english.IRREGULAR_PAST
        is_participle |= word.endswith(("ed", "en")) and next_tag.startswith(_OBJECT_TAGS)
        return word in ("been", "got", "had", "done") or (is_participle and self.word(following + 1) != "by")

    def _past_adverbs(self, position: int) -> int:
        """The first word after `position` that is no adverb."""
        later = range(position + 1, self.end + 1)
        return next((at for at in later if not _is_adverb(self.word(at), self.tag(at))), self.end + 1)

    def _is_singular(self, at: int) -> bool:
        word = self.word(at)
        return word in english.PLURAL_VERBS or (self.tag(at) == "VBZ" and word.endswith("s"))

    def _ends_like_a_verb(self, at: int) -> bool:
        word = self.word(at)
        is_other_word = word.endswith(("ss", "us")) or word in ("as", "his", "its", "this")
        return word.endswith("s") and not is_other_word

    def _is_inverted(self, auxiliary: int, following: int) -> bool:
        """Whether the auxiliary precedes its subject: `Was she glad`, but not `The trouble was she left`."""
        if self.word(auxiliary) not in (*english.PLURAL_VERBS, *english.POSSESSIVE_MARKS):
            return False
        before = self.word(auxiliary - 1)
        opens_clause = before in english.BEFORE_INVERSION or not before.isalpha()
        opens_clause |= self.word(auxiliary - 2) in ("how", "what", "which", "whose")  # how old is she
        has_verb = self.tag(following) in ("VBZ", "MD") or self.word(following) in english.PLURAL_VERBS
        return opens_clause and not has_verb


def _is_adverb(word: str, tag: str) -> bool:
    return tag.startswith("RB") or word in english.ADVERBS or word.endswith(("ly", "self"))


def _plural(verb: str) -> str:
    if verb in english.PLURAL_VERBS:
        return english.PLURAL_VERBS[verb]
    if verb.endswith("ies") and len(verb) > 4 and verb not in ("belies", "underlies", "unties"):
        return verb[:-3] + "y"
    drops_es = verb.endswith(("sses", "shes", "ches", "xes", "zzes", "goes", "does", "echoes", "focuses"))
    return verb[:-2] if drops_es and verb not in ("aches", "caches") else verb[:-1]
