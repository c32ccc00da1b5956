"""The largest input that is read. Each limit lies well above anything that real corpora and books reach."""

FILE_BYTES = 2**30  # after decompression; word vectors are streamed, and exempt
LINE_CHARACTERS = 2**28  # one JSON array may hold a whole corpus
DOCUMENT_WORDS = 2_000_000
WORD_CHARACTERS = 10_000

# Text deflates to a third of its size and padded CoNLL columns to a fortieth; only a bomb nears 1:1000.
EXPANSION = 250
EXPANSION_FLOOR_BYTES = 2**23
