"""Reads CoNLL-U with coreference in MISC as `Entity=`, the way GUM and CorefUD write it."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ...core.document import ConlluSource, Document, Markable, MentionLabel, Node, Span, Syntax, TreeMention
from ..faults import Faults, quoted
from ..name_spans import ENTITY_TYPE, head_of, names_in_tree
from ..textfile import split_lines
from ..validation import Located, default_key, genre_of, known
from .columns import cells
from .corefud import NodeBrackets, ReadMention, read_mentions

COMMENT = re.compile(
    r"#\s*(newdoc(?:[\s_]+id)?|global\.Entity|meta::genre|meta::conll_header|speaker)\s*(?:=(.*))?"
)
ROW_ID = re.compile(r"([0-9]{1,9})(?:([-.])([0-9]{1,9}))?")
ENTITY = re.compile(r"(?:^|\|)Entity=([^|]*)")
BEFORE_FIRST_WORD = -(10**9)  # an empty node 0.k lies this many steps, plus k, from its sentence's first word


def node_of(row_id: re.Match[str], words_before: int) -> Node | None:
    """None for a multiword token, which is no node."""
    if row_id[2] != ".":
        return None if row_id[2] else (words_before, 0)
    steps = int(row_id[3])
    return (words_before - 1, steps) if int(row_id[1]) else (words_before, BEFORE_FIRST_WORD + steps)


def brackets_in(misc: str) -> str:
    """The value of `Entity=` in a cell of MISC, or an empty string."""
    entity = ENTITY.search(misc) if "Entity=" in misc else None
    return (entity and known(entity[1].strip())) or ""


def parents_of(graph: str, sentence: int) -> frozenset[tuple[str, str]]:
    """An empty node's `TreeMention.parents`, from its DEPS and its sentence's number."""
    edges = (edge.partition(":") for edge in graph.split("|") if ":" in edge)
    return frozenset((f"{sentence} {parent}", relation) for parent, _, relation in edges)


def parse(text: str, name: str, faults: Faults) -> Iterator[Located]:
    draft, position = _Draft(None, 1, None, faults), 0
    for number, line in enumerate(split_lines(text), 1):
        line = line.strip(" ")
        if not line.startswith("#"):
            draft.add_row(line, number)
            continue
        comment = COMMENT.fullmatch(line.rstrip())
        field, value = (comment[1], (comment[2] or "").strip()) if comment else ("", "")
        if field.startswith("newdoc"):
            opening = draft.take_last_comments()
            if draft.key or draft.syntax:
                yield draft.line, draft.finish(default_key(name, position))
                position += 1
            draft = _Draft(value or None, number, draft.fields, faults)
            draft.lines += opening
        draft.add_comment(line, field, value)
    if draft.key or draft.syntax:
        yield draft.line, draft.finish(default_key(name, position))


class _Draft:
    """A document as far as it has been read."""

    def __init__(self, key: str | None, line: int, fields: str | None, faults: Faults) -> None:
        self.key, self.line, self.faults = key, line, faults
        self.fields = fields  # what an opening bracket holds, by `global.Entity`
        self.meta: dict[str, str | None] = {}
        self.speaker: str | None = None
        self.sentences: list[list[str]] = []
        self.sentence: list[str] = []
        self.heads: list[tuple[int, int]] = []  # this sentence's, each with its line
        self.speakers: list[str | None] = []
        self.syntax: list[Syntax] = []
        self.tags: dict[str, str | None] = {"_": None, "": None}  # one copy of each, to save memory
        self.lines: list[str] = []
        self.multiword_tokens: list[Span] = []
        self.nodes: list[NodeBrackets] = []
        self.empty_nodes: dict[Node, frozenset[tuple[str, str]]] = {}  # with their parents

    def add_comment(self, line: str, field: str, value: str) -> None:
        self.lines.append(line)
        if field == "speaker":
            self.speaker = value or None
        elif field.startswith("meta::"):
            self.meta[field.removeprefix("meta::")] = value or None
        elif field == "global.Entity":
            self.fields = value or None

    def take_last_comments(self) -> list[str]:
        """Remove and return the comments just before a `newdoc`, which belong to the next document."""
        keep = len(self.lines)
        while keep and self.lines[keep - 1].startswith("#") and "newdoc" not in self.lines[keep - 1]:
            keep -= 1
        self.lines, taken = self.lines[:keep], self.lines[keep:]
        return taken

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
            node = node_of(row_id, len(self.syntax))
            if not row_id[2]:
                self._add_word(row, number)
            elif node:
                self.empty_nodes[node] = parents_of(row[8], len(self.sentences))
            else:
                first = len(self.syntax)
                self.multiword_tokens.append(Span(first, first + int(row_id[3]) - int(row_id[1])))
            self.lines.append("\t".join(cell or "_" for cell in row) if "" in row else "\t".join(row))
            if node:
                self.nodes.append(NodeBrackets(node, number, brackets_in(row[9])))
            elif brackets_in(row[9]):
                self.faults.error("a multiword token has Entity=. Put its brackets on its words.", number)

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
        self.lines.append("")
        self.sentence, self.heads, self.speaker = [], [], None

    def _span(self, bracketed: ReadMention) -> Span | None:
        words = [word for word, steps in bracketed.mention.nodes if not steps]
        line, kept = bracketed.line, "`--match` scores it as it is, and CoNLL-U keeps it."
        if not words:
            self.faults.notice(f"dropped a zero mention, which has no word to predict. {kept}", line)
        elif words[-1] - words[0] >= len(words):
            message = f"a discontinuous mention now runs from its first word to its last. {kept}"
            self.faults.notice(message, line)
        return Span(words[0], words[-1]) if words else None

    def finish(self, default: str) -> Document:
        self._end_sentence()
        exact: dict[str, list[TreeMention]] = {}
        chains: dict[str, list[Span]] = {}
        types: dict[str, str] = {}
        statuses: dict[tuple[str, int], str] = {}  # by a mention's chain and first word
        for bracketed in read_mentions(self.nodes, self.fields, self.faults):
            parents = self.empty_nodes.get(bracketed.mention.head, frozenset())
            exact.setdefault(bracketed.chain, []).append(bracketed.mention._replace(parents=parents))
            if bracketed.type:
                types.setdefault(bracketed.chain, bracketed.type)
            if span := self._span(bracketed):
                chains.setdefault(bracketed.chain, []).append(span)
                if bracketed.status:
                    statuses[bracketed.chain, span.start] = bracketed.status
        typed = [
            (span, kind, statuses.get((chain, span.start)))
            for chain, kind in types.items()
            for span in chains.get(chain, ())
        ]
        # The mentions that have a type and an information status, as all of GUM's do.
        markables = (
            Markable(*span, head_of(self.syntax, span) - span.start, kind, status)
            for span, kind, status in typed
            if status
        )
        key, text, size = self.key or default, "\n".join(self.lines), len(self.syntax)
        document = Document(
            key,
            tuple(map(tuple, self.sentences)),
            tuple(map(tuple, chains.values())),
            self.meta.get("genre") or genre_of(key),
            speakers=tuple(self.speakers) if any(self.speakers) else None,
            syntax=tuple(self.syntax) if any(word != Syntax() for word in self.syntax) else None,
            mention_labels=tuple(sorted({MentionLabel(*span, ENTITY_TYPE, kind) for span, kind, _ in typed})),
            conll_header=self.meta.get("conll_header"),
            markables=tuple(sorted(markables)) or None,
            multiword_tokens=tuple(span for span in self.multiword_tokens if span.start < span.end < size),
            conllu_source=ConlluSource(
                text, self.fields, tuple(sorted(self.empty_nodes)), tuple(map(tuple, exact.values()))
            ),
        )
        return replace(document, entities=names_in_tree(document))
