"""Runs another package's resolver. This is a script for that package's Python, which may be old.

It imports nothing from advcoref. Each line of stdin gets one line of JSON on stdout, which has `result` or
`error`. The first line names the package and its settings. Each later one is a list of documents.
"""

from __future__ import annotations

import gc
import json
import os
import sys
from collections import defaultdict
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from collections.abc import Callable

    Record = dict[str, Any]  # `sentences`; `speakers` in the same shape, or None; and for xrenner, `conllu`
    Answer = list[list[tuple[int, int]]]  # both ends are included
    Resolve = Callable[[list[Record]], list[Answer]]


def load_fastcoref(model: str, device: str | None) -> Resolve:
    import spacy
    from fastcoref import FCoref, LingMessCoref
    from transformers import AutoConfig

    is_lingmess = "LingMessModel" in (AutoConfig.from_pretrained(model).architectures or ())
    if is_lingmess:
        from fastcoref.modeling import LingMessModel

        LingMessModel._supports_sdpa = False  # its Longformer does not, and would refuse to load
    kind = LingMessCoref if is_lingmess else FCoref
    system = kind(model, device=device, nlp=spacy.blank("en"), enable_progress_bar=False)

    def resolve(records: list[Record]) -> list[Answer]:
        texts = [[word for sentence in record["sentences"] for word in sentence] for record in records]
        if limit := system.max_doc_len:  # LingMess skips a longer text, and says so only in its log
            length = max(map(len, system.tokenizer(texts, is_split_into_words=True)["input_ids"]))
            if length > limit:
                raise ValueError(f"The text has {length} subwords, and this model reads at most {limit}.")
        # Each text is a batch of its own. Padding would make its answer depend on the other texts.
        results = system.predict(texts, is_split_into_words=True, max_tokens_in_batch=1)
        return [
            [[(int(span[0]), int(span[1]) - 1) for span in chain if span] for chain in chains]
            for chains in (result.get_clusters(as_strings=False) for result in results)
        ]

    return resolve


def load_maverick(model: str, device: str | None) -> Resolve:
    import omegaconf
    import torch
    from maverick import Maverick

    # Its checkpoints hold their settings in these classes, which torch's safe loader must be told of.
    containers = [omegaconf.DictConfig, omegaconf.ListConfig, omegaconf.AnyNode, dict, list, int, defaultdict]
    metadata = [omegaconf.base.ContainerMetadata, omegaconf.base.Metadata, Any]
    torch.serialization.add_safe_globals([*containers, *metadata])
    system = Maverick(model, device=device or ("cuda" if torch.cuda.is_available() else "cpu"))

    def resolve_one(record: Record) -> Answer:
        # Singletons leave its other clusters as they are. advcoref drops them where the corpus marks none.
        prediction = system.predict(record["sentences"], speakers=record["speakers"], singletons=True)
        return list(prediction["clusters_token_offsets"])

    return lambda records: list(map(resolve_one, records))


def load_stanza(language: str, package: str | None, folder: str | None, device: str | None) -> Resolve:
    import stanza

    where = {"dir": folder, "download_method": None} if folder else {"download_method": "reuse_resources"}
    pipeline = stanza.Pipeline(
        language,
        processors="tokenize,coref",
        package={"coref": package} if package else "default",
        tokenize_pretokenized=True,
        coref_use_zeros=False,  # a dropped pronoun has no words to score
        device=device,
        **where,
    )

    def resolve_one(record: Record) -> Answer:
        document, starts = pipeline(record["sentences"], processors="tokenize"), [0]
        for number, sentence in enumerate(document.sentences):
            starts.append(starts[-1] + len(sentence.words))
            if record["speakers"]:
                sentence.speaker = record["speakers"][number][0]

        def span(mention: Any) -> tuple[int, int]:
            first = starts[mention.sentence]
            return first + mention.start_word, first + mention.end_word - 1

        return [list(map(span, chain.mentions)) for chain in pipeline(document, processors="coref").coref]

    return lambda records: list(map(resolve_one, records))


class _CopyOnRead(dict):  # type: ignore[type-arg]  # Python 3.8 cannot subscript it
    """A table of counters that leaves the table under it unchanged."""

    def __init__(self, table: dict[str, Any]):
        super().__init__()
        self.table = table

    def __contains__(self, key: object) -> bool:
        return super().__contains__(key) or key in self.table

    def __missing__(self, key: str) -> Any:
        return self.setdefault(key, defaultdict(int, self.table.get(key, {})))


def load_xrenner(scheme: str) -> Resolve:
    from xrenner import Xrenner

    system = Xrenner(override=scheme, rule_based=True, no_seq=True)
    lexicon = system.lex
    lexicon.filters["force_single_type_chains"] = False  # that step needs its sequence tagger
    possessions, punctuation = lexicon.hasa, dict(lexicon.open_close_punct)
    gc.freeze()
    gc.enable()  # xrenner turns it off to load its tables

    def resolve_one(record: Record) -> Answer:
        # xrenner adds to these as it reads, so that one document would change the next one's answer.
        lexicon.hasa, lexicon.open_close_punct, lexicon.last = _CopyOnRead(possessions), dict(punctuation), {}
        system.analyze(record["conllu"], "none")
        chains = defaultdict(list)
        for mentions in system.markstart_dict.values():
            for mention in mentions:
                chains[str(mention.group)].append((mention.start - 1, mention.end - 1))
        return list(chains.values())

    return lambda records: list(map(resolve_one, records))


LOADERS: dict[str, Callable[..., Resolve]] = {
    "fastcoref": load_fastcoref,
    "maverick-coref": load_maverick,
    "stanza": load_stanza,
    "xrenner": load_xrenner,
}


def main() -> None:
    sys.path[:] = [folder for folder in sys.path if Path(folder).resolve() != Path(__file__).resolve().parent]
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # whatever the package prints goes to stderr
    resolve = None
    for line in sys.stdin:
        request = json.loads(line)
        try:
            if resolve is None:
                installed = version(request["package"])
                resolve = LOADERS[request["package"]](**request["settings"])
                reply = json.dumps({"result": installed})
            else:
                reply = json.dumps({"result": resolve(request)})
        except Exception as error:
            reply = json.dumps({"error": f"{type(error).__name__}: {error}"})
        print(reply, file=replies, flush=True)


if __name__ == "__main__":
    main()
