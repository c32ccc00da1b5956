"""What is known of a pair of spans apart from their vectors: speaker, genre, distance and shared words."""

from collections.abc import Callable
from typing import cast

import torch
from torch import Tensor, nn

from ..architecture import Architecture
from ..batch import Batch, Spans, send
from ..dropout import Dropout
from ..layers import embedding_table, linear

FARTHEST = 64
_BUCKET_STARTS = (1, 2, 3, 4, 5, 8, 16, 32, FARTHEST)
DISTANCE_BUCKETS = len(_BUCKET_STARTS) + 1


def distance_buckets(distances: Tensor) -> Tensor:
    """0, 1, 2, 3, 4, 5-7, 8-15, 16-31, 32-63, 64 and over."""
    buckets = torch.bucketize(torch.arange(FARTHEST + 1), torch.tensor(_BUCKET_STARTS), right=True)
    return send(buckets, distances.device)[distances.clamp(0, FARTHEST)]


class PairFeatures(nn.Module):
    def __init__(self, architecture: Architecture, genres: list[str], by_heads: bool):
        super().__init__()
        self.genres: dict[str | None, int] = {genre: n for n, genre in enumerate(genres, 1)}
        self.string_match = architecture.string_match
        self.by_heads = by_heads
        rows = {"speaker": 3, "genre": len(genres) + 1, "distance": DISTANCE_BUCKETS}
        if self.string_match:
            rows["match"] = 5 + by_heads
        if by_heads:
            rows["sentences"] = DISTANCE_BUCKETS
        self.tables = nn.ModuleDict(
            {name: embedding_table(n, architecture.feature_size) for name, n in rows.items()}
        )
        self.size = len(rows) * architecture.feature_size
        self.dropout = Dropout(architecture.dropout)

    def describer(self, batch: Batch, spans: Spans) -> Callable[[Tensor, Tensor], Tensor]:
        """A function from anaphors and their antecedents to [pairs, features]: a row of each table.

        Row 0 is the unknown speaker, and the unknown genre.
        """
        genres = batch.tensor(self.genres.get(document.genre, 0) for document in batch.documents)
        genres, speakers = genres[batch.document_index[spans.starts]], batch.speakers[spans.starts]
        words, is_inside = spans.words()
        phrases = (batch.forms[words] * is_inside).int()
        heads = batch.forms[spans.ends if spans.heads is None else spans.heads, None].int()

        def describe(anaphors: Tensor, antecedents: Tensor) -> Tensor:
            speaker, other = speakers[anaphors], speakers[antecedents]
            columns = [
                ((speaker > 0) & (other > 0)) * (1 + (speaker == other)),
                genres[anaphors],
                distance_buckets(anaphors - antecedents),
            ]
            if self.string_match:
                columns.append(self._matches(phrases, heads, anaphors, antecedents))
            if self.by_heads:
                sentences = batch.sentence_index
                apart = sentences[spans.starts[anaphors]] - sentences[spans.starts[antecedents]]
                columns.append(distance_buckets(apart))
            return torch.stack(columns, 1)

        return describe

    def _matches(self, phrases: Tensor, heads: Tensor, anaphors: Tensor, antecedents: Tensor) -> Tensor:
        """4 for the same words. Else 1 if the antecedent has the anaphor's head, + 2 for the reverse.

        Without known heads, a span's last word stands in. With them, the same head is 5.
        """
        phrase, other = phrases.index_select(0, anaphors), phrases.index_select(0, antecedents)
        head, other_head = heads[anaphors], heads[antecedents]
        shared = (other == head).any(1) + 2 * (phrase == other_head).any(1)
        if self.by_heads:
            shared = shared.masked_fill((head == other_head)[:, 0], 5)
        return shared.masked_fill((phrase == other).all(1), 4)

    def forward(self, rows: Tensor) -> Tensor:  # [pairs, features] -> [pairs, size]
        # A product with one-hot rows has a much faster backward pass than a lookup in so small a table.
        tables = [cast(Tensor, embedding.weight) for embedding in self.tables.values()]
        firsts = send(torch.tensor([0, *map(len, tables)]).cumsum(0), rows.device)
        one_hot = tables[0].new_zeros(len(rows), sum(map(len, tables))).scatter_(1, rows + firsts[:-1], 1)
        embedded: Tensor = self.dropout(linear(one_hot, torch.block_diag(*tables).T))
        return embedded
