"""The character CNN."""

from collections import Counter
from collections.abc import Iterable, Sequence

import torch
from torch import Tensor, nn

from ...core.document import Document
from ..architecture import Architecture
from ..batch import send
from ..layers import embedding_table, linear_layer

MAX_CHARACTERS = 32  # of a longer word, such as a URL, the CNN reads this many
_PADDING, _UNKNOWN = 0, 1


def collect_characters(documents: Iterable[Document]) -> str:
    """The characters seen more than once. Those seen once train the unknown character."""
    counts = Counter(character for document in documents for character in "".join(document.words))
    return "".join(sorted(character for character, count in counts.items() if count > 1))


class CharacterCnn(nn.Module):
    def __init__(self, architecture: Architecture, characters: str):
        super().__init__()
        self.index = {character: n for n, character in enumerate(characters, _UNKNOWN + 1)}
        self.widths = architecture.char_widths
        self.size = len(self.widths) * architecture.char_filters
        self.embedding = embedding_table(len(characters) + 2, architecture.char_size)
        self.filters = nn.ModuleList(
            linear_layer(width * architecture.char_size, architecture.char_filters) for width in self.widths
        )

    def read(self, words: Sequence[str]) -> Tensor:
        """[words, size], with each distinct word read once."""
        distinct: dict[str, int] = {}
        rows = [distinct.setdefault(word, len(distinct)) for word in words]
        vectors = self.forward(*self.embed(list(distinct)))
        return vectors.index_select(0, send(torch.tensor(rows), vectors.device))

    def embed(self, words: Sequence[str]) -> tuple[Tensor, Tensor]:
        """Embeddings, zero past a word's end: [words, chars, size]. And which are real: [words, chars]."""
        rows = [[self.index.get(c, _UNKNOWN) for c in word[:MAX_CHARACTERS]] for word in words]
        longest = max(*map(len, rows), *self.widths)
        padded = [row + [_PADDING] * (longest - len(row)) for row in rows]
        ids = send(torch.tensor(padded), self.embedding.weight.device)
        real = ids != _PADDING
        return self.embedding(ids) * real[..., None], real

    def forward(self, embedded: Tensor, real: Tensor) -> Tensor:  # [words, size]
        # Every word is read as if padded to the widest filter and no further, whatever else is in its batch.
        lengths = real.sum(1, keepdim=True).clamp(min=max(self.widths))
        pooled = []
        for width, filters in zip(self.widths, self.filters, strict=True):
            windows = embedded.unfold(1, width, 1).flatten(2)  # [words, positions, size * width]
            inside = torch.arange(windows.shape[1], device=real.device) + width <= lengths
            # Repeating a word's first window leaves its maximum alone, and is cheaper than masking outputs.
            responses = filters(torch.where(inside[..., None], windows, windows[:, :1]))
            pooled.append(responses.max(1).values.relu())
        return torch.cat(pooled, 1)
