"""What is known of a pair of spans apart from their vectors: speaker, genre, distance and shared words."""

from typing import cast

import torch
from torch import Tensor, nn

from ..architecture import Architecture
from ..batch import Batch, Spans, send
from ..dropout import Dropout
from ..layers import embedding_table

FARTHEST = 64
_BUCKET_STARTS = (1, 2, 3, 4, 5, 8, 16, 32, FARTHEST)
DISTANCE_BUCKETS = len(_BUCKET_STARTS) + 1


def distance_buckets(distances: Tensor) -> Tensor:
    """0, 1, 2, 3, 4, 5-7, 8-15, 16-31, 32-63, 64 and over."""
    buckets = torch.bucketize(torch.arange(FARTHEST + 1), torch.tensor(_BUCKET_STARTS), right=True)
    return send(buckets, distances.device)[distances.clamp(0, FARTHEST)]


class PairFeatures(nn.Module):
    def __init__(self, architecture: Architecture, genres: list[str]):
        super().__init__()
        self.genres: dict[str | None, int] = {genre: n for n, genre in enumerate(genres, 1)}
        self.string_match = architecture.string_match
        rows = {"speaker": 3, "genre": len(genres) + 1, "distance": DISTANCE_BUCKETS}
        if self.string_match:
            rows["match"] = 5
        self.tables = nn.ModuleDict(
            {name: embedding_table(n, architecture.feature_size) for name, n in rows.items()}
        )
        self.size = len(rows) * architecture.feature_size
        self.dropout = Dropout(architecture.dropout)

    def describe(self, batch: Batch, spans: Spans, anaphors: Tensor, antecedents: Tensor) -> Tensor:
        """[pairs, features]: a row of each table. Row 0 is the unknown speaker, and the unknown genre."""
        speakers = batch.speakers[spans.starts]
        speaker, other = speakers[anaphors], speakers[antecedents]
        genres = batch.tensor(self.genres.get(document.genre, 0) for document in batch.documents)
        columns = [
            ((speaker > 0) & (other > 0)) * (1 + (speaker == other)),
            genres[batch.document_index[spans.starts]][anaphors],
            distance_buckets(anaphors - antecedents),
        ]
        if self.string_match:
            columns.append(_matches(batch, spans, anaphors, antecedents))
        return torch.stack(columns, 1)

    def forward(self, rows: Tensor) -> Tensor:  # [pairs, features] -> [pairs, size]
        # A product with one-hot rows has a much faster backward pass than a lookup in so small a table.
        tables = [cast(Tensor, embedding.weight) for embedding in self.tables.values()]
        firsts = send(torch.tensor([0, *map(len, tables)]).cumsum(0), rows.device)
        one_hot = tables[0].new_zeros(len(rows), sum(map(len, tables))).scatter_(1, rows + firsts[:-1], 1)
        embedded: Tensor = self.dropout(one_hot @ torch.block_diag(*tables))
        return embedded


def _matches(batch: Batch, spans: Spans, anaphors: Tensor, antecedents: Tensor) -> Tensor:
    """4 for the same words. Else 1 if the antecedent has the anaphor's last word, + 2 for the reverse."""
    words, inside = spans.words()
    forms, last = (batch.forms[words] * inside).int(), batch.forms[spans.ends, None].int()
    form, other = forms.index_select(0, anaphors), forms.index_select(0, antecedents)
    shared = (other == last[anaphors]).any(1) + 2 * (form == last[antecedents]).any(1)
    return shared.masked_fill((form == other).all(1), 4)
