"""CoNLL-U with coreference in MISC as `Entity=`, the way GUM and CorefUD write it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from ...document import Document, Markable, MentionLabel, Span, Syntax
from ..faults import Faults, quoted
from ..name_spans import ENTITY_TYPE, head_of, names_in_tree
from ..textfile import split_lines
from ..validation import Located, default_key, genre_of
from .brackets import Brackets, mention_brackets
from .columns import cells

COMMENT = re.compile(
    r"#\s*(newdoc(?:\s+id)?|global\.Entity|meta::genre|meta::conll_header|speaker)\s*(?:=(.*))?"
)
ROW_ID = re.compile(r"[0-9]{1,9}(?:([-.])[0-9]+)?")
ENTITY = re.compile(r"(?:^|\|)Entity=([^|]*)")
BRACKET = re.compile(r"\(([^()]++)(\))?|([^()]++)\)")
BRACKETS = re.compile(rf"[-_]?|(?:{BRACKET.pattern})+")
PIECE = re.compile(r"(.+)\[(\d+)/(\d+)\]")  # e5[1/2] is the first of a discontinuous mention's two pieces


def parse(text: str, name: str, faults: Faults) -> Iterator[Located]:
    draft, position = _Draft(None, 1, [], faults), 0
    for number, line in enumerate(split_lines(text), 1):
        line = line.strip(" ")
        if not line.startswith("#"):
            draft.add_row(line, number)
        elif comment := COMMENT.fullmatch(line.rstrip()):
            field, value = comment[1], (comment[2] or "").strip()
            if not field.startswith("newdoc"):
                draft.add_comment(field, value)
                continue
            if draft.key or draft.syntax:
                yield draft.line, draft.finish(default_key(name, position))
                position += 1
            draft = _Draft(value or None, number, draft.fields, faults)
    if draft.key or draft.syntax:
        yield draft.line, draft.finish(default_key(name, position))


class _Draft:
    """A document as far as it has been read."""

    def __init__(self, key: str | None, line: int, fields: list[str], faults: Faults) -> None:
        self.key, self.line, self.faults = key, line, faults
        self.fields = fields  # what an opening bracket holds, by `global.Entity`
        self.genre: str | None = None
        self.conll_header: str | None = None
        self.speaker: str | None = None
        self.sentences: list[list[str]] = []
        self.sentence: list[str] = []
        self.heads: list[tuple[int, int]] = []  # this sentence's, each with its line
        self.speakers: list[str | None] = []
        self.syntax: list[Syntax] = []
        self.tags: dict[str, str | None] = {"_": None, "": None}  # one copy of each, to save memory
        self.brackets = Brackets(faults)
        self.chains: dict[str, list[Span]] = {}
        self.types: dict[str, str] = {}
        self.statuses: dict[tuple[str, int], str] = {}  # by a mention's chain and first word
        self.pieces: dict[str, int] = {}  # the first word of each unfinished discontinuous mention

    def add_comment(self, field: str, value: str) -> None:
        if field == "speaker":
            self.speaker = value or None
        elif field == "meta::genre":
            self.genre = value or None
        elif field == "meta::conll_header":
            self.conll_header = value or None
        else:
            self.fields = value.split("-")

    def add_row(self, line: str, number: int) -> None:
        row = line.split("\t")
        if len(row) != 10 or " " in row[0]:
            row = cells(line.rstrip("\t"))
        if not any(row):
            self._end_sentence()
        elif len(row) != 10 or not (row_id := ROW_ID.fullmatch(row[0])):
            message = f"expected a word's number and nine more columns, but found {quoted(line)}."
            self.faults.error(message, number)
            self._add_word(["0", "_", *[""] * 8], number)
        else:
            word = len(self.syntax)
            if not row_id[1]:
                self._add_word(row, number)
            if "Entity=" in row[9] and (entity := ENTITY.search(row[9])):
                self._add_brackets(entity[1].strip(), word, len(self.syntax) - 1, number)

    def _add_word(self, row: list[str], number: int) -> None:
        if row[0] == "1" and self.sentence:
            self.faults.notice("began a sentence at word 1, though no blank line came before it.", number)
            speaker = self.speaker
            self._end_sentence()
            self.speaker = speaker
        elif row[0] != "0" and int(row[0]) != len(self.sentence) + 1:
            self.faults.error(
                f"word {row[0]} follows word {len(self.sentence)}. A row is missing or extra.", number
            )
        lemma, upos, xpos, morphology, head, relation = map(self.tags.setdefault, row[2:8], row[2:8])
        if head and not (head.isdecimal() and len(head) < 10):
            self.faults.error(f"the HEAD column is {quoted(head)}. Expected a word's number or `_`.", number)
            head = None
        parent = None
        if head:
            self.heads.append((int(head), number))
            parent = len(self.syntax) - len(self.sentence) + int(head) - 1 if int(head) else -1
        self.sentence.append(row[1])
        self.speakers.append(self.speaker)
        self.syntax.append(Syntax(lemma, upos, xpos, morphology, parent, relation))

    def _end_sentence(self) -> None:
        if not self.sentence:
            return
        for head, number in self.heads:
            if head > len(self.sentence):
                self.faults.error(f"HEAD is {head}, but the sentence has {len(self.sentence)} words.", number)
        self.sentences.append(self.sentence)
        self.sentence, self.heads, self.speaker = [], [], None

    def _add_brackets(self, cell: str, first: int, last: int, number: int) -> None:
        """On an empty node `first` is the next word and `last` the previous one; on a word both are it."""
        if not BRACKETS.fullmatch(cell):
            self.faults.error(f"Entity={quoted(cell)} is not brackets such as `(3` or `3)(5)`.", number)
            return
        for opening, closed, closing in BRACKET.findall(cell):
            fields = (opening or closing).split("-")
            piece = PIECE.fullmatch(fields[0])
            chain = piece[1] if piece else fields[0]
            if opening:
                self.brackets.open(fields[0], first, number)
                self.chains.setdefault(chain, [])
                named = dict(zip(self.fields[1:], fields[1:], strict=False))
                if kind := named.get("etype") or named.get("entity"):
                    self.types.setdefault(chain, kind)
                if status := named.get("infstat"):
                    self.statuses[chain, first] = status
            if (closed or closing) and (span := self.brackets.close(fields[0], last, number)):
                self._add_mention(chain, span, piece, number)

    def _add_mention(self, chain: str, span: Span, piece: re.Match[str] | None, number: int) -> None:
        if piece:
            span = Span(self.pieces.setdefault(chain, span.start), span.end)
            if piece[2] != piece[3]:
                return
            del self.pieces[chain]
            self.faults.notice("a discontinuous mention now runs from its first word to its last.", number)
        if span.start > span.end:
            self.faults.notice("dropped a zero mention, which has no word.", number)
        else:
            self.chains[chain].append(span)

    def _markables(self) -> Iterator[Markable]:
        """The mentions that have a type and an information status, as all of GUM's do."""
        for chain, kind in self.types.items():
            for start, end in self.chains[chain]:
                if status := self.statuses.get((chain, start)):
                    head = head_of(self.syntax, Span(start, end))
                    yield Markable(start, end, head - start, kind, status)

    def finish(self, default: str) -> Document:
        self._end_sentence()
        self.brackets.finish()
        for chain in self.pieces:
            self.faults.error(f"a discontinuous mention of {quoted(chain)} lacks its last piece.", self.line)
        key = self.key or default
        labels = {
            MentionLabel(*span, ENTITY_TYPE, kind)
            for chain, kind in self.types.items()
            for span in self.chains[chain]
        }
        document = Document(
            key,
            tuple(map(tuple, self.sentences)),
            tuple(tuple(mentions) for mentions in self.chains.values() if mentions),
            self.genre or genre_of(key),
            speakers=tuple(self.speakers) if any(self.speakers) else None,
            syntax=tuple(self.syntax) if any(word != Syntax() for word in self.syntax) else None,
            mention_labels=tuple(sorted(labels)),
            conll_header=self.conll_header,
            markables=tuple(sorted(self._markables())) or None,
        )
        return replace(document, entities=names_in_tree(document))


def render(documents: Iterable[Document], faults: Faults) -> Iterator[str]:
    for document in documents:
        yield f"# newdoc id = {document.doc_key}"
        yield "# global.Entity = GRP"
        if document.genre:
            yield f"# meta::genre = {document.genre}"
        if document.conll_header and document.conll_header.isprintable():
            yield f"# meta::conll_header = {document.conll_header}"
        mentions = mention_brackets(document, faults, first_chain=1)
        for number, (start, end) in enumerate(document.sentence_spans, 1):
            yield f"# sent_id = {'_'.join(document.doc_key.split())}-{number}"
            speakers = document.speakers[start : end + 1] if document.speakers else ()
            if len(set(speakers)) > 1:
                faults.notice("a sentence with several speakers was given its first, as CoNLL-U has one.")
            if speakers and speakers[0]:
                yield f"# speaker = {speakers[0]}"
            yield f"# text = {document.text((start, end))}"
            for word in range(start, end + 1):
                yield _row(document, word, start, "".join(mentions.get(word, ())))
            yield ""


def _row(document: Document, word: int, start: int, brackets: str) -> str:
    lemma, upos, xpos, morphology, head, relation = document.syntax[word] if document.syntax else Syntax()
    parent = None if head is None else str(0 if head < 0 else head - start + 1)
    row = (str(word - start + 1), document.words[word], lemma, upos, xpos, morphology, parent, relation, None)
    return "\t".join(cell or "_" for cell in (*row, brackets and f"Entity={brackets}"))
