"""The comments of edited CoNLL-U. Each goes with its sentence, and those on the words are written anew."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence

from ...core.document import Document
from .conllu_moves import Moves
from .conllu_writing import sentence_prefix

OF_DOCUMENT = re.compile(r"#\s*(newdoc|global\.|meta::)")


class Comments:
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
        given = next((_value(line) for line in self._lines[sentence] if _name(line) == "sent_id"), "")
        sent_id = given or f"{sentence_prefix(document.doc_key)}-added-{sentence + 1}"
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
