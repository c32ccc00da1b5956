"""The resolved text: an English text with names in the place of its pronouns, and the edits that made it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from ..text.languages.english import CLITICS
from .choosing import Chooser, Options, Reading
from .rewriting import Replacement, Rewritten
from .wording import Wording


@dataclass(frozen=True)
class ResolvedText(Rewritten):
    parts: tuple[str, ...] = ()  # the resolved text of each turn or chunk


def resolve_text(reading: Reading, options: Options) -> ResolvedText:
    located, shift = reading.located, reading.located.start
    replacements = [
        Replacement(start - shift, end - shift, new, probability)
        for start, end, new, probability in _replacements(Chooser(reading), options)
        if start >= shift
    ]
    # Of two that begin together, the longer is a noun phrase that is replaced whole.
    replacements.sort(key=lambda replacement: (replacement.start, -replacement.end))
    resolved = ResolvedText.of(located.text[shift:], replacements)
    bounds = ((resolved.moved(start - shift), resolved.moved(end - shift)) for start, end in located.parts)
    return replace(resolved, parts=tuple(resolved.text[start:end] for start, end in bounds))


def _replacements(chooser: Chooser, options: Options) -> Iterator[Replacement]:
    chosen, offsets, prose = chooser.choose(options), chooser.located.offsets, chooser.located.prose
    wording = Wording(chooser, chosen)
    for span, (_, probability) in chosen.items():
        start, end = offsets[span.start][0], offsets[span.end][1]
        if options.brackets:
            has_clitic = "".join(chooser.namer.forms[span.end + 1 : span.end + 2]) in CLITICS
            end = offsets[span.end + has_clitic][1]
            yield Replacement(end, end, f" [{prose.escaped(wording.name_for(span), start)}]", probability)
            continue
        yield Replacement(start, end, prose.escaped(wording.in_place_of(span), start), probability)
        for verb, form in wording.agreeing_verbs(span):
            if not prose.is_locked(*offsets[verb]):
                yield Replacement(*offsets[verb], form, probability)
