"""Writes an edited document's CoNLL-U from its originals' lines, so that all else in them is kept."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby

from ...core.document import ConlluSource, Document, Node, Span, TreeMention
from .conllu import BEFORE_FIRST_WORD, parents_of
from .conllu_details import SPACING
from .conllu_lines import DEPREL, DEPS, FORM, HEAD, ID, LEMMA, MISC, UPOS, Row, misc_items
from .conllu_moves import Moves
from .conllu_writing import sentence_prefix, word_row
from .corefud import FIELDS, write_mentions

LINK = re.compile(r"(Bridge|SplitAnte|Split)=(.*)")  # in MISC, on the first word of a mention
LINKED_CHAIN = re.compile(r"(?<![^,<])[^,<:]+")
OF_DOCUMENT = re.compile(r"#\s*(newdoc|global\.|meta::)")


def with_edited_lines(
    edited: Document,
    originals: Sequence[tuple[Document, Sequence[range]]],
    respell: Callable[[str], str] = str,
) -> Document:
    """`edited` with CoNLL-U of its own, if all its originals have theirs.

    Args:
        originals: each with the new words that each of its words became.
        respell: what was done to every word's spelling, which a multiword token's own form follows.
    """
    if edited.conllu or not edited.words or not all(original.conllu for original, _ in originals):
        return edited
    return replace(edited, conllu_later=_Later(edited, originals, respell))


@dataclass
class _Later:
    """Writes the lines once, when they are asked for. Unlike a closure, it can go to another process."""

    edited: Document
    originals: Sequence[tuple[Document, Sequence[range]]]
    respell: Callable[[str], str]

    def __call__(self) -> ConlluSource:
        return self._source

    @cached_property
    def _source(self) -> ConlluSource:
        sources = [source for original, _ in self.originals if (source := original.conllu)]
        declared = {source.entity_fields for source in sources}
        fields = (declared.pop() if len(declared) == 1 else None) or FIELDS
        counts = Counter[Node]()
        parts = [Moves(*original, self.edited, counts) for original in self.originals]
        writer = _Writer(self.edited, parts, fields, self.respell)
        chains = writer.chains if all(source.chains is not None for source in sources) else None
        empty = tuple(node for node in writer.order if node[1])
        return ConlluSource("\n".join(writer.lines()), fields, empty, chains, self.edited)


class _Writer:
    def __init__(self, edited: Document, parts: Sequence[Moves], fields: str, respell: Callable[[str], str]):
        self.document, self._parts, self._respell = edited, parts, respell
        self._origins = {new: (part, old) for part in parts for old, new in part.nodes.items()}
        self.order = sorted({*self._origins, *((word, 0) for word in range(len(edited.words)))})
        self._sentence_of = [number for number, words in enumerate(edited.sentences) for _ in words]
        self._ids = {
            (part, part.lines.sentence_of[old], row[ID]): part.heir(old)
            for part in parts
            for old, row in part.lines.nodes.items()
        }
        self._has_graph = any(row[DEPS] != "_" for part in parts for row in part.lines.nodes.values())
        self._links = defaultdict[Node, dict[str, str]](dict)
        self._mentions = list(self._renamed_mentions())
        self._brackets = write_mentions(self._mentions, self.order, fields)

    def _renamed_mentions(self) -> Iterator[tuple[Mapping[str, str], TreeMention]]:
        """Joined documents may have numbered their chains alike."""
        taken = set[str]()
        for number, part in enumerate(self._parts, 1):
            chains = {mention.chain for mention in part.lines.mentions}
            names = {chain: f"{chain}_{number}" if chains & taken else chain for chain in chains}
            taken |= set(names.values())
            self._move_links(part, names)
            for values, mention in part.mentions(self.order):
                yield {**values, "eid": names[values["eid"].partition("[")[0]]}, mention

    def _move_links(self, part: Moves, names: Mapping[str, str]) -> None:
        for old, row in part.lines.nodes.items():
            for link in filter(None, map(LINK.fullmatch, misc_items(row))) if "<" in row[MISC] else ():
                links = self._links[part.nodes[old] if old[1] else (part.images[old[0]].start, 0)]
                value = LINKED_CHAIN.sub(lambda chain: names.get(chain[0], chain[0]), link[2])
                links[link[1]] = ",".join(filter(None, (links.get(link[1]), value)))

    @property
    def chains(self) -> tuple[tuple[TreeMention, ...], ...]:
        chains = defaultdict[str, list[TreeMention]](list)
        for values, mention in self._mentions:
            if mention.head[1]:
                parents = parents_of(self._graph(mention.head, "_"), self._sentence_of[mention.head[0]])
                mention = mention._replace(parents=parents)
            chains[values["eid"]].append(mention)
        return tuple(map(tuple, chains.values()))

    def lines(self) -> Iterator[str]:
        comments = _Comments(self.document, self._parts)
        tokens = {span.start: span for span in self.document.multiword_tokens}
        for sentence, nodes in groupby(self.order, key=lambda node: self._sentence_of[node[0]]):
            rows, text, covered = list[Row](), "", -1
            for node in nodes:
                row = self._empty_row(node) if node[1] else self._word_row(node[0])
                token = self._token_row(tokens[node[0]]) if not node[1] and node[0] in tokens else None
                if not node[1] and node[0] > covered:
                    shown, covered = token or row, tokens[node[0]].end if token else node[0]
                    text += shown[FORM] + " " * ("SpaceAfter=No" not in shown[MISC])
                rows += [token, row] if token else [row]
            _connect_graph([row for row in rows if "-" not in row[ID]])
            yield from comments.before(sentence, text.rstrip())
            yield from map("\t".join, rows)
            yield ""

    def _id(self, node: Node) -> str:
        word, steps = node
        number = word - self.document.sentence_spans[self._sentence_of[word]].start + 1
        return (
            f"0.{steps - BEFORE_FIRST_WORD}" if steps < 0 else f"{number}.{steps}" if steps else str(number)
        )

    def _old_row(self, node: Node) -> Row | None:
        part, old = self._origins.get(node, (None, node))
        return part.lines.nodes[old] if part else None

    def _empty_row(self, node: Node) -> Row:
        part, origin = self._origins[node]
        old = part.lines.nodes[origin]
        return [self._id(node), *old[FORM:DEPS], self._graph(node, "_"), self._misc(node, misc_items(old))]

    def _word_row(self, word: int) -> Row:
        start, node = self.document.sentence_spans[self._sentence_of[word]].start, (word, 0)
        row, old = word_row(self.document, word, start), self._old_row(node)
        if old and old[FORM].casefold() != row[FORM].casefold():
            is_form = old[UPOS] == "PROPN" or old[LEMMA].casefold() == old[FORM].casefold()
            row[LEMMA] = row[FORM] if is_form else row[LEMMA]  # or it would give the old word away
        basic = f"{row[HEAD]}:{row[DEPREL]}" if self._has_graph and row[HEAD] != "_" else "_"
        items = self._spaced(misc_items(old), word) if old else []
        return [*row[:DEPS], self._graph(node, basic), self._misc(node, items)]

    def _token_row(self, span: Span) -> Row | None:
        part, (first, _) = self._origins.get((span.start, 0), (None, (0, 0)))
        if not part or not (old := part.lines.tokens.get(first)):
            return None
        new_words = self.document.words[span.start : span.end + 1]
        old_words = part.original.words[first : first + len(new_words)]
        form = _token_form(old[FORM], old_words, new_words, self._respell)
        misc = "|".join(self._spaced(misc_items(old), span.end)) or "_"
        return [f"{self._id((span.start, 0))}-{self._id((span.end, 0))}", form, *old[LEMMA:MISC], misc]

    def _graph(self, node: Node, basic: str) -> str:
        """Its enhanced dependencies. `basic` stands in for those that are lost."""
        if not (old_row := self._old_row(node)):
            return basic
        part, old = self._origins[node]
        edges = []
        for parent, _, relation in (edge.partition(":") for edge in old_row[DEPS].split("|") if ":" in edge):
            new = self._ids.get((part, part.lines.sentence_of[old], parent))
            if parent == "0" and (node[1] or basic == "_" or basic.startswith("0:")):
                edges.append(f"0:{relation}")
            elif parent == "0":  # its sentence now runs on from another, or has another root
                edges.append(basic)
            elif new and new != node and self._sentence_of[new[0]] == self._sentence_of[node[0]]:
                edges.append(f"{self._id(new)}:{relation}")
        return _joined(edges) or ("_" if old_row[DEPS] == "_" else basic)

    def _spaced(self, items: list[str], word: int) -> list[str]:
        """The spacing after a word holds only while the same word follows, in the same way."""
        if not (origin := self._origins.get((word, 0))):
            return items
        part, (old, _) = origin
        following = part.images[old + 1 : old + 2] or [range(len(self.document.words), 0)]
        was_last = part.lines.sentence_of.get((old + 1, 0)) != part.lines.sentence_of[old, 0]
        is_last = self.document.sentence_spans[self._sentence_of[word]].end == word
        if was_last == is_last and (is_last or (following[0] and following[0].start == word + 1)):
            return items
        return [item for item in items if item.partition("=")[0] not in SPACING]

    def _misc(self, node: Node, items: list[str]) -> str:
        kept = [item for item in items if not (item.startswith("Entity=") or LINK.match(item))]
        entity = {"Entity": self._brackets[node]} if node in self._brackets else {}
        for item in (f"{name}={value}" for name, value in (entity | self._links.get(node, {})).items()):
            position = sum(other.lower() < item.lower() for other in kept)  # CorefUD has them in order
            kept.insert(position, item)
        return "|".join(kept) or "_"


def _joined(edges: Iterable[str]) -> str:
    """A cell of DEPS: each edge once, in the order of the parents."""
    ordered = sorted(dict.fromkeys(edges), key=lambda edge: [*map(int, edge.partition(":")[0].split("."))])
    return "|".join(ordered)


def _connect_graph(rows: Sequence[Row]) -> None:
    """Give a word that the enhanced graph no longer reaches from the root its edge of the basic tree."""
    children, dependents = defaultdict[str, list[str]](list), defaultdict[str, list[Row]](list)
    for row in rows:
        dependents[row[HEAD]].append(row)
        for edge in row[DEPS].split("|"):
            children[edge.partition(":")[0]].append(row[ID])
    reached = set[str]()

    def reach(waiting: list[str]) -> None:
        while waiting:
            if (node := waiting.pop()) not in reached:
                reached.add(node)
                waiting += children[node]

    reach(["0", "_"])  # a word with no DEPS is not in the graph
    top_down = list(dependents["0"])
    for row in top_down:
        top_down += dependents[row[ID]]
        if row[ID] not in reached:
            row[DEPS] = _joined([*row[DEPS].split("|"), f"{row[HEAD]}:{row[DEPREL]}"])
            reach([row[ID]])


def _token_form(form: str, old: Sequence[str], new: Sequence[str], respell: Callable[[str], str]) -> str:
    """A multiword token's form, once its words `old` have become `new`."""
    if form == "".join(old):
        return "".join(new)
    respelt = list(map(respell, old))
    is_respelt = any(before != after == same for before, after, same in zip(old, new, respelt, strict=True))
    if is_respelt or respelt == list(new):
        form, old = respell(form), respelt
    for before, after in zip(old, new, strict=True):
        if before not in form and before != after:
            return "".join(new)
        form = form.replace(before, after, 1)
    return form


class _Comments:
    """Each comment goes with its sentence, and those about the words are written anew."""

    def __init__(self, edited: Document, parts: Sequence[Moves]):
        self._document, self._taken = edited, set[str]()
        self._lines = defaultdict[int, list[str]](list)  # by the new sentence
        starts = [span.start for span in edited.sentence_spans]
        for part in parts:
            for lines, span in zip(part.lines.comments, part.original.sentence_spans, strict=False):
                sentence = bisect_right(starts, part.images[span.start].start) - 1
                is_gone = not any(part.images[span.start : span.end + 1])
                for line in lines:
                    if OF_DOCUMENT.match(line):
                        self._lines[-1] += [line] * (part is parts[0])
                    elif not is_gone or _name(line) == "newpar":
                        self._lines[sentence].append(line)

    def before(self, sentence: int, text: str) -> Iterator[str]:
        """The comments of a new sentence. Of sentences that were joined, the first gives the id."""
        document = self._document
        if sentence == 0:
            for line in self._lines[-1]:
                yield f"# newdoc id = {document.doc_key}" if _name(line).startswith("newdoc") else line
        speaker = document.speakers and document.speakers[document.sentence_spans[sentence].start]
        old_id = next((_value(line) for line in self._lines[sentence] if _name(line) == "sent_id"), "")
        sent_id = old_id or f"{sentence_prefix(document.doc_key)}-added-{sentence + 1}"
        while sent_id in self._taken:
            sent_id += "+"
        self._taken.add(sent_id)
        anew = {"sent_id": sent_id, "speaker": speaker, "text": text}
        for line in dict.fromkeys([*self._lines[sentence], *(f"# {name} =" for name in anew)]):
            if (name := _name(line)) in anew:
                yield from [f"# {name} = {anew[name]}"] * bool(anew[name])
                anew[name] = None
            elif speaker or name != "addressee":
                yield line


def _name(line: str) -> str:
    return line[1:].partition("=")[0].strip()


def _value(line: str) -> str:
    return line.partition("=")[2].strip()
