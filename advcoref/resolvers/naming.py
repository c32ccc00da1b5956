"""From the name of a resolver to the resolver."""

import sys
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path

from ..core.document import Clusters, Document
from ..core.errors import AdvcorefError
from ..core.files import file_hash, json_hash
from ..core.plugins import load_file
from ..core.runs import Run, find_folder
from ..evaluation.benchmark import Resolver, resolve
from .command import Command
from .exchange import Predictions
from .isolation import resolve_isolating
from .rules import resolve_by_rule
from .spacy_pipeline import SpacyPipeline

RULES = "rules"
MODEL_SUFFIXES = (".json", ".safetensors", ".txt", ".model", ".codes")  # settings, weights and tokenizer


@dataclass(frozen=True)
class NamedResolver:
    """A Resolver whose answers are checked, and whose failures name a document."""

    name: str  # as typed
    function: Resolver
    identity: str | None  # a hash of what can be seen of it. None if it only looks its answers up
    timeout: float | None = None  # seconds for one call
    run: Run | None = None  # the rest is for our own models alone
    corpus: str | None = None  # the one that it was trained on
    language: str | None = None

    @property
    def is_fully_identified(self) -> bool:
        """Whether the same `identity` proves the same answers. Another's code may read any file."""
        return self.run is not None

    def __call__(
        self,
        documents: Sequence[Document],
        keep: Callable[[Sequence[Document], Sequence[Clusters]], None] | None = None,
    ) -> Sequence[Clusters]:
        """`keep` is given the answers as they come, so that a later failure loses none of them."""
        if self.identity is None:
            return resolve(self.function, documents)
        with redirect_stdout(sys.stderr):  # stdout is for results
            return resolve_isolating(self.function, documents, self.timeout, keep)


def open_resolver(
    name: str,
    *,
    timeout: float | None = None,
    threshold: float | None = None,
    int8: bool = False,
    device: str | None = None,
) -> NamedResolver:
    """Load a resolver.

    Args:
        name: a model's folder, Hub id or ready name; `file.py:function`; `spacy:PIPELINE`; `cmd:COMMAND`;
            `predictions:DIR`; or `rules`.
        timeout: the seconds that one call may take.
        threshold, int8, device: for advcoref's own models. Other resolvers ignore them.
    """
    scheme, _, rest = name.partition(":")
    if scheme == "predictions":
        return NamedResolver(name, Predictions(Path(rest).expanduser()), None)
    function: Resolver
    if scheme == "cmd":
        function = command = Command(rest)
        sources: object = [rest, str(Path.cwd()), *map(file_hash, command.scripts)]
    elif scheme == "spacy":
        function = pipeline = SpacyPipeline(rest)
        sources = pipeline.identity
    elif name == RULES and not Path(name, "config.json").is_file():
        function, sources = resolve_by_rule, name
    elif ".py:" in name or name.endswith(".py"):
        function, sources = _load_function(name)
    else:
        return _open_model(name, timeout, threshold, int8, device)
    return NamedResolver(name, function, _identity(sources), timeout)


def _load_function(name: str) -> tuple[Resolver, object]:
    if name.endswith(".py"):
        raise AdvcorefError(f"Name the function too, as in {name}:resolve.")
    file, _, attribute = name.rpartition(":")
    try:
        with redirect_stdout(sys.stderr):
            function = load_file(name)
    except (Exception, SystemExit) as error:  # a user's file can fail in any way
        raise AdvcorefError(f"Resolver {name!r} failed to load: {type(error).__name__}: {error}") from error
    if not callable(function):
        raise AdvcorefError(f"Resolver {name!r} must be a function from documents to their clusters.")
    return function, [attribute, str(Path(file).resolve()), file_hash(Path(file))]


def _open_model(
    name: str, timeout: float | None, threshold: float | None, int8: bool, device: str | None
) -> NamedResolver:
    from ..model.locating import cached_folder  # these are slow to import, and no other resolver needs them
    from ..model.placement import load_model

    model = load_model(name, int8=int8, device=device)
    folder = find_folder(name) if find_folder(name).is_dir() else cached_folder(name)
    assert folder  # it has just been loaded
    files = [path for path in sorted(folder.iterdir()) if path.suffix in MODEL_SUFFIXES and path.is_file()]
    code = sorted(Path(__file__).parents[1].rglob("*.py"))  # a checkout changes under one version number
    libraries = list(map(version, ("torch", "transformers", "tokenizers")))
    identity = _identity([threshold, int8, device, libraries, *map(file_hash, files + code)])
    function = partial(model.resolve, threshold=threshold)
    return NamedResolver(
        name, function, identity, timeout, Run(Path(name)), model.config.corpus, model.config.language
    )


def _identity(sources: object) -> str:
    return json_hash([version("advcoref"), sources])[:24]
