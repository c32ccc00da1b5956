"""Resolves documents by prompting: one request for each chunk, several at a time."""

import logging
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Self

from ...core.document import Clusters, Document, Span
from ..isolation import Connection, Crash, Outcomes
from ..named import NamedResolver
from .chunks import cut_chunks, join_chains
from .marks import Passage, read_reply, write_passage
from .replies import Replies, Reply

if TYPE_CHECKING:
    from .server import Server

log = logging.getLogger(__name__)

PLACEHOLDER = "{text}"
BYTES_PER_TOKEN = 4  # the usual figure for English. The server's tokenizer is not known
TOKENS_PER_MARK, MENTIONS_PER_WORD = 5, 0.15

Asked = list[tuple[Passage, Future[str]]] | Crash  # a document's requests, or why it has none


class Cost(NamedTuple):
    """What some texts would take. The tokens are estimates, and are those of the `requests` alone."""

    requests: int
    kept_replies: int
    input_tokens: int
    output_tokens: int


@dataclass(eq=False)
class Prompted(Connection):
    """With `is_marked`, the mentions are given: by `finder`, or else as each document's clusters."""

    template: str
    server: "Server"
    replies: Replies
    finder: NamedResolver | None
    is_marked: bool
    chunk_words: int
    jobs: int

    def __post_init__(self) -> None:
        self.identity = [self.template, self.finder and self.finder.identity]
        self._pool = ThreadPoolExecutor(self.jobs)

    def outcomes(self, documents: Sequence[Document], timeout: float | None) -> Outcomes:
        futures: dict[str, Future[str]] = {}  # by prompt, so that equal texts share a request

        def ask(passage: Passage) -> tuple[Passage, Future[str]]:
            if (prompt := self._prompt(passage)) not in futures:
                futures[prompt] = self._pool.submit(self._reply, passage, timeout)
            return passage, futures[prompt]

        waiting: deque[Asked] = deque()
        try:
            for passages in self._passages(documents, timeout):
                waiting.append(passages if isinstance(passages, Crash) else list(map(ask, passages)))
                if len(waiting) >= 2 * self.jobs:  # asking further ahead would waste money if the run stops
                    yield _outcome(waiting.popleft())
            yield from map(_outcome, waiting)
        finally:
            for future in futures.values():
                future.cancel()

    @contextmanager
    def one_call(self, *, fresh: bool) -> Iterator[Self]:
        """In the block, all replies so far count as those of earlier calls. With `fresh`, none is used."""
        earlier = self.replies
        self.replies = Replies(earlier.folder, earlier.request, fresh=fresh or earlier.fresh)
        try:
            yield self
        finally:
            self.replies = earlier

    def cost(self, documents: Sequence[Document]) -> Cost:
        """Sends nothing to the server."""
        passages = {
            self._prompt(passage): passage
            for chunks in self._passages(documents, None)
            if not isinstance(chunks, Crash)
            for passage in chunks
        }
        new = {prompt: passage for prompt, passage in passages.items() if not self._stored_reply(passage)}
        sent, received = sum(map(_tokens, new)), sum(map(_reply_tokens, new.values()))
        return Cost(len(new), len(passages) - len(new), round(sent), round(received))

    def close(self) -> None:
        self.server.stop()
        self._pool.shutdown(cancel_futures=True)  # waits for the replies under way, which are paid for
        self.server.close()
        if self.finder:
            self.finder.close()
        if reuse := self.replies.reuse():
            log.info("For %s, %s. Add fresh=true to ask again.", self.replies.request["model"], reuse)

    def _passages(
        self, documents: Sequence[Document], timeout: float | None
    ) -> Iterator[list[Passage] | Crash]:
        for document, mentions in zip(documents, self._mentions(documents, timeout), strict=True):
            if isinstance(mentions, Crash):
                yield mentions
                continue
            chunks = cut_chunks(document, self.chunk_words)
            passages = (write_passage(document, chunk, mentions) for chunk in chunks)
            yield [passage for passage in passages if passage.marked or not self.is_marked]

    def _mentions(
        self, documents: Sequence[Document], timeout: float | None
    ) -> Iterator[list[Span] | Crash | None]:
        if not self.finder:
            yield from (document.mentions if self.is_marked else None for document in documents)
            return
        self.finder.timeout = timeout
        for document, clusters in zip(documents, self.finder(documents), strict=True):
            if cause := self.finder.cause_of_failure(document):
                yield Crash(f"got no mentions, since {self.finder.name} {cause}")
            else:
                yield [span for cluster in clusters for span in cluster]

    def _prompt(self, passage: Passage) -> str:
        return self.template.replace(PLACEHOLDER, passage.text)

    def _stored_reply(self, passage: Passage) -> Reply | None:
        if reply := self.replies.find(self._prompt(passage)):
            with suppress(Crash):  # an earlier release stored replies that were no answer
                read_reply(reply.text, passage)
                return reply
        return None

    def _reply(self, passage: Passage, timeout: float | None) -> str:
        prompt = self._prompt(passage)
        if reply := self._stored_reply(passage):
            self.replies.note_used(prompt, reply)
            return reply.text
        text = self.server.complete(prompt, timeout)
        read_reply(text, passage)  # raises if it is no answer, so that it is not stored
        self.replies.store(prompt, text)
        return text


def _outcome(asked: Asked) -> Clusters | Crash:
    if isinstance(asked, Crash):
        return asked
    try:
        return join_chains(read_reply(future.result(), passage) for passage, future in asked)
    except Crash as crash:
        return crash


def _tokens(text: str) -> float:
    marks = text.count("](#")
    unmarked_bytes = len(text.encode(errors="replace")) - len("[](#)") * marks
    return unmarked_bytes / BYTES_PER_TOKEN + (TOKENS_PER_MARK - 1) * marks


def _reply_tokens(passage: Passage) -> float:
    """The text again, with a number in each mark."""
    if passage.marked is not None:
        return _tokens(passage.text) + len(passage.marked)
    return _tokens(passage.text) + TOKENS_PER_MARK * MENTIONS_PER_WORD * len(passage.text.split())
