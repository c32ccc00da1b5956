"""From the name of a resolver to the resolver."""

import re
import sys
from contextlib import redirect_stdout
from functools import partial
from importlib.metadata import version
from pathlib import Path

from ..core.errors import AdvcorefError
from ..core.files import file_hash, json_hash
from ..core.plugins import load_file
from ..core.runs import Run, find_folder
from ..evaluation.benchmark import Resolver
from .command import Command
from .exchange import Predictions
from .named import NamedResolver
from .rules import resolve_by_rule
from .spacy_pipeline import SpacyPipeline

RULES = "rules"
LABELLED = re.compile(r"(?P<label>[^=:/\\]+)=(?P<spec>.+)", re.DOTALL)
MODEL_SUFFIXES = (".json", ".safetensors", ".txt", ".model", ".codes")  # settings, weights and tokenizer


def open_resolver(
    spec: str,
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
    labelled = LABELLED.fullmatch(spec)
    if not labelled or Path(spec.partition(":")[0]).exists():
        return _open(spec, timeout, threshold, int8, device)
    resolver = _open(labelled["spec"], timeout, threshold, int8, device)
    resolver.name = labelled["label"]
    return resolver


def _open(
    name: str, timeout: float | None, threshold: float | None, int8: bool, device: str | None
) -> NamedResolver:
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
