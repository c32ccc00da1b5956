"""From a model, a function or a spec such as `mine=fastcoref:MODEL,python=PATH` to the loaded resolver."""

import inspect
import os
import re
import sys
from contextlib import redirect_stdout, suppress
from dataclasses import asdict, replace
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias, TypeGuard

from ..core.errors import AdvcorefError
from ..core.files import file_hash, json_hash
from ..core.plugins import Registry
from ..core.runs import Run, find_folder
from ..core.settings import build, setting_names
from ..data.faults import quoted
from ..evaluation.benchmark import Resolver
from .contract import ResolverPlugin
from .exchange import StoredAnswers
from .named import NamedResolver

if TYPE_CHECKING:
    from ..model.coref import CorefModel

AnyResolver: TypeAlias = "str | os.PathLike[str] | CorefModel | ResolverPlugin | Resolver"

RESOLVERS = Registry("advcoref.resolvers", ResolverPlugin)
MODEL_SUFFIXES = (".json", ".safetensors", ".txt", ".model", ".codes")  # settings, weights and tokenizer
_LABELLED = re.compile(r"(?P<label>[^=,:/\\]+)=(?P<spec>.+)", re.DOTALL)
_IN_FILE = re.compile(r"(?P<name>.+?\.py(?::\w+|$))(?::(?P<settings>.*))?", re.DOTALL)
_SETTING = re.compile(r"(?:^|, ?)(\w+)=")


def open_resolver(
    spec: AnyResolver,
    *,
    name: str | None = None,
    timeout: float | None = None,
    threshold: float | None = None,
    int8: bool = False,
    device: str | None = None,
) -> NamedResolver:
    """Load a resolver, or wrap one that is loaded already.

    Args:
        spec: a model's folder, Hub id or ready name; `file.py:function`; or a plugin with its settings, as in
            `fastcoref:MODEL,python=PATH`. A label may come first, as in `mine=file.py:function`. It may also
            be a `CorefModel`, a `ResolverPlugin`, or a function from documents to their clusters.
        name: its label in tables, in place of the spec or the object's name.
        timeout: the seconds that one call may take.
        threshold: for advcoref's models. Other resolvers ignore it.
        int8, device: for advcoref's models that are loaded here. Other resolvers ignore them.

    Returns:
        A function from documents to their clusters, with a `name`, its `failures` and a `close` method.
    """
    if isinstance(spec, ResolverPlugin):
        return open_plugin(name or type(spec).__name__, spec, timeout)
    if isinstance(spec, NamedResolver):
        return replace(spec, name=name or spec.name, timeout=timeout or spec.timeout, is_borrowed=True)
    if isinstance(spec, os.PathLike) and not os.fspath(spec).endswith(".py"):
        return _load_model(name or os.fspath(spec), os.fspath(spec), timeout, threshold, int8, device)
    if not isinstance(spec, str | os.PathLike):
        model = getattr(getattr(spec, "func", spec), "__self__", spec)  # it may be a partial of model.resolve
        if not _is_model(model):
            return _wrap_function(name, spec, timeout)
        if int8 or device:
            raise AdvcorefError("--int8 and --device do not apply to a model that is loaded already.")
        wrapped = _wrap_model(name, model, timeout, threshold)
        return wrapped if spec in (model, model.resolve) else replace(wrapped, function=spec)
    label, spec = split_label(os.fspath(spec))
    if plugin := installed_plugin(spec):
        return open_plugin(name or label, plugin, timeout)
    if in_file := _IN_FILE.fullmatch(spec):
        return _open_file(name or label, in_file["name"], in_file["settings"] or "", timeout)
    return _load_model(name or label, spec, timeout, threshold, int8, device)


def split_label(spec: str) -> tuple[str, str]:
    """A resolver's name in tables, and its spec without `NAME=`. A path such as `eps=0.1` has no label."""
    labelled = _LABELLED.fullmatch(spec)
    if not labelled or _exists(spec.partition(":")[0]):
        return spec, spec
    return labelled["label"], labelled["spec"]


def installed_plugin(spec: str) -> ResolverPlugin | None:
    """The checked settings of a spec with no label, or None if it names a file or a model."""
    name, colon, settings = spec.partition(":")
    is_kind = re.fullmatch(r"[\w-]{2,}", name) if colon else name in RESOLVERS.names()  # C: is a drive
    return read_plugin(name, settings) if is_kind and not _exists(f"{spec}/config.json") else None


def read_plugin(name: str, written: str) -> ResolverPlugin:
    """The plugin `name` with the settings in `ARGUMENT,a=1,b=2`. Nothing is loaded yet."""
    kind = RESOLVERS.find(name)
    known = setting_names(kind)
    settings: dict[str, str] = {}
    current, start = next(iter(known), "argument"), 0
    for match in _SETTING.finditer(written):
        if match[1] in known or current not in kind.free_text:
            settings[current] = written[start : match.start()]
            current, start = match[1], match.end()
    settings[current] = written[start:]
    return build(kind, {key: value for key, value in settings.items() if value}, name)


def open_plugin(name: str, plugin: ResolverPlugin, timeout: float | None = None) -> NamedResolver:
    try:
        with redirect_stdout(sys.stderr):
            function = plugin.load()
    except AdvcorefError:
        raise
    except (Exception, SystemExit) as error:  # a plugin can fail in any way
        raise AdvcorefError(f"Resolver {name!r} failed to load: {type(error).__name__}: {error}") from error
    if not callable(function):
        raise AdvcorefError(f"The load() of {name!r} must return a function from documents to clusters.")
    sources = [_plugin_sources(plugin), getattr(function, "identity", None)]
    identity = None if isinstance(function, StoredAnswers) else _identity(sources)
    return NamedResolver(
        name,
        function,
        identity,
        timeout,
        note=plugin.note,
        sees_gold_mentions=plugin.sees_gold_mentions,
        sees_conllu=plugin.sees_conllu,
        follows_corpus_on_singletons=plugin.follows_corpus_on_singletons,
    )


def _plugin_sources(plugin: ResolverPlugin) -> object:
    """Its code and settings, and the times of the files that its argument names."""
    settings = [str(value) for value in asdict(plugin).values()]
    code = inspect.getfile(type(plugin).load)
    files: list[Path] = []
    if settings and _exists(argument := os.path.expanduser(settings[0])):  # noqa: PTH111
        files = sorted(filter(Path.is_file, [Path(argument), *Path(argument).rglob("*")]))
    times = [(str(path.resolve()), path.stat().st_mtime_ns) for path in files]
    return [type(plugin).__name__, _exists(code) and file_hash(Path(code)), settings, times]


def _open_file(name: str, source: str, settings: str, timeout: float | None) -> NamedResolver:
    if source.endswith(".py"):
        raise AdvcorefError(f"Name the function too, as in {source}:resolve.")
    with redirect_stdout(sys.stderr):
        function = RESOLVERS.load(source)
        if isinstance(function, type):
            return open_plugin(name, read_plugin(source, settings), timeout)
    if settings or not callable(function):
        raise AdvcorefError(
            f"Resolver {source!r} must be a function from documents to their clusters. "
            "To take settings, it must be a subclass of advcoref.ResolverPlugin."
        )
    file, _, attribute = source.rpartition(":")
    sources = [attribute, str(Path(file).resolve()), file_hash(Path(file))]
    return NamedResolver(name, function, _identity(sources), timeout)


def _wrap_function(name: str | None, function: object, timeout: float | None) -> NamedResolver:
    if not callable(function) or isinstance(function, type):
        raise AdvcorefError(
            f"{quoted(function)} is no resolver. Give a model, a function from documents to their clusters, "
            'an instance of a ResolverPlugin, or a spec such as "en-base".'
        )
    name, source = name or getattr(function, "__name__", type(function).__name__), None
    with suppress(OSError, TypeError):  # it has no source file
        source = inspect.getsource(function)
    return NamedResolver(name, function, _identity([name, source]), timeout, is_borrowed=True)


def _is_model(candidate: object) -> "TypeGuard[CorefModel]":
    module = sys.modules.get("advcoref.model.coref")  # importing it would load torch for a plain function
    return module is not None and isinstance(candidate, module.CorefModel)


def _wrap_model(
    name: str | None, model: "CorefModel", timeout: float | None, threshold: float | None
) -> NamedResolver:
    """Its folder still says what it was trained on, but its weights may have changed since it was loaded."""
    source = model.name_or_path or ""
    name = name or Path(source).name or "model"
    return NamedResolver(
        name,
        partial(model.resolve, threshold=threshold),
        _identity([name, source, threshold]),
        timeout,
        model=model,
        run=Run(Path(source)) if source else None,
        corpus=model.config.corpus,
        language=model.config.language,
    )


def _load_model(
    name: str, source: str, timeout: float | None, threshold: float | None, int8: bool, device: str | None
) -> NamedResolver:
    from ..model.locating import cached_folder  # these are slow to import, and no other resolver needs them
    from ..model.placement import load_model

    model = load_model(source, int8=int8, device=device)
    folder = find_folder(source) if find_folder(source).is_dir() else cached_folder(source)
    assert folder  # it has just been loaded
    files = [path for path in sorted(folder.iterdir()) if path.suffix in MODEL_SUFFIXES and path.is_file()]
    code = sorted(Path(__file__).parents[1].rglob("*.py"))  # a checkout changes under one version number
    libraries = list(map(version, ("torch", "transformers", "tokenizers")))
    identity = _identity([threshold, int8, device, libraries, *map(file_hash, files + code)])
    wrapped = _wrap_model(name, model, timeout, threshold)
    return replace(wrapped, identity=identity, run=Run(Path(source)), is_fully_identified=True)


def _identity(sources: object) -> str:
    return json_hash([version("advcoref"), sources])[:24]


def _exists(path: str) -> bool:
    return os.path.exists(path)  # noqa: PTH110 pathlib raises on a text too long to be a path
