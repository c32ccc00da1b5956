"""Finds plugins by name or by file, and reads and writes specs such as `name-swap+pgd-span:steps=3`."""

import inspect
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, fields, is_dataclass
from functools import lru_cache
from importlib.metadata import EntryPoints, entry_points
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path, PurePath
from types import CodeType, ModuleType
from typing import Any, Generic, TypeVar

from .errors import AdvcorefError, unknown
from .files import file_hash, json_hash
from .settings import build, setting_names

FILE_MODULE = "advcoref_plugin_"  # and then the file's hash
_JOINER = re.compile(r"(?<![0-9.][eE])\+|\+(?![0-9])")  # any plus but an exponent's
WORST_OF = "worst-of:"
_SPEC = re.compile(rf"(?P<name>.+\.py:\w+|(?:{WORST_OF})?[^:]*)(?::(?P<settings>.*))?", re.DOTALL)

GIVEN_CLASSES: dict[tuple[str, str], Any] = {}  # classes that were given as objects, by group and name

Plugin = TypeVar("Plugin")
Members = Iterable[tuple[str, Any]]  # plugins, each with its name


@dataclass(frozen=True)
class Registry(Generic[Plugin]):
    """The subclasses of `base` that are installed under an entry-point `group`."""

    group: str
    base: type[Plugin]

    @property
    def noun(self) -> str:
        return self.base.__name__.removesuffix("Plugin")

    def names(self) -> list[str]:
        return sorted(_installed(self.group).names)

    def find(self, name: str) -> type[Plugin]:
        """An installed plugin, or `path/to/file.py:ClassName`. Only that one is imported."""
        noun, kind = self.noun, self.load(name)
        if not (isinstance(kind, type) and issubclass(kind, self.base)):
            raise AdvcorefError(f"{noun} {name!r} must be a subclass of advcoref.{self.base.__name__}.")
        # Without the decorator, a subclass's new defaults would silently lose to its parent's.
        settings = set(inspect.get_annotations(kind)) - set(inspect.get_annotations(self.base))
        if settings and is_dataclass(self.base) and "__dataclass_fields__" not in vars(kind):
            raise AdvcorefError(f"{noun} {name!r} has settings, so it needs @dataclass(frozen=True).")
        return kind

    def load(self, name: str) -> Any:
        noun = self.noun
        if name.endswith(".py"):
            raise AdvcorefError(f"Name the class too, as in {name}:My{noun}.")
        if ".py:" not in name and name not in self.names():
            if kind := self.imported(name):
                return kind
            raise unknown(noun.lower(), name, self.names())
        try:
            return load_file(name) if ".py:" in name else _installed(self.group)[name].load()
        except (Exception, SystemExit) as error:  # a plugin can fail in any way
            raise AdvcorefError(f"{noun} {name!r} failed to load: {type(error).__name__}: {error}") from error

    def name_of(self, kind: type[Plugin]) -> str:
        """A name that `find` takes for this class: its installed one, or else its own, in this process."""
        for entry in _installed(self.group):
            if (entry.module, entry.attr) == (kind.__module__, kind.__qualname__):
                return entry.name
        GIVEN_CLASSES[self.group, kind.__name__] = kind
        return kind.__name__

    def imported(self, name: str) -> type[Plugin] | None:
        """The user's class of that name: the one last given to `name_of`, or else the newest subclass."""
        kinds = [kind for kind in _subclasses(self.base) if kind.__name__ == name]
        outside = [kind for kind in kinds if not kind.__module__.startswith("advcoref.")]
        return GIVEN_CLASSES.get((self.group, name)) or (outside[-1] if outside else None)


def _subclasses(kind: type[Plugin]) -> Iterator[type[Plugin]]:
    for subclass in kind.__subclasses__():
        yield subclass
        yield from _subclasses(subclass)


def _installed(group: str) -> EntryPoints:
    folders = tuple((path, path.stat().st_mtime_ns) for path in map(Path, sys.path) if path.exists())
    return _scan(group, folders)


@lru_cache(maxsize=8)
def _scan(group: str, folders: object) -> EntryPoints:
    """Reading every package's metadata is slow, so it is done again only when the `folders` change."""
    return entry_points(group=group)


def source_hash(kind: type) -> str:
    """A hash of the class's file, or of its methods' code if it has none, as in a notebook."""
    with suppress(OSError, TypeError):
        if (file := Path(inspect.getfile(kind))).is_file():
            return file_hash(file)
    return json_hash([_code(method.__code__) for method in vars(kind).values() if inspect.isfunction(method)])


def _code(code: CodeType) -> list[object]:
    constants = (_code(value) if isinstance(value, CodeType) else repr(value) for value in code.co_consts)
    return [code.co_code.hex(), *code.co_names, *constants]


def file_modules() -> list[ModuleType]:
    """The modules that `load_file` has made. Another process cannot import them by name."""
    return [module for name, module in list(sys.modules.items()) if name.startswith(FILE_MODULE)]


def load_file(name: str) -> Any:
    """Import the file in `path/to/file.py:attribute`, and return the attribute."""
    file, _, attribute = name.rpartition(":")
    return getattr(import_file(file), attribute)


def import_file(file: str) -> ModuleType:
    spec = spec_from_file_location(f"{FILE_MODULE}{file_hash(Path(file))[:16]}", file)
    if not (spec and spec.loader):
        raise AdvcorefError(f"{file} is no Python file.")
    module = sys.modules[spec.name] = module_from_spec(spec)  # dataclasses look their module up by name
    spec.loader.exec_module(module)
    return module


def split_spec(spec: str) -> Iterator[tuple[str, str]]:
    """Each member's name, and the text of its settings."""
    for member in _JOINER.split(spec):
        parts = _SPEC.fullmatch(member.strip())
        assert parts  # the pattern matches any text
        yield parts["name"], parts["settings"] or ""


def read_settings(name: str, written: str) -> dict[str, str]:
    """The settings in `a=1,b=2`, by their names."""
    settings = {}
    for item in filter(None, written.split(",")):
        key, equals, value = (piece.strip() for piece in item.partition("="))
        if not equals:
            raise AdvcorefError(f"Write {name}'s setting {item!r} as name=value.")
        settings[key] = value
    return settings


def configure(kind: type[Plugin], name: str, written: str, flags: Mapping[str, Any]) -> Plugin:
    """An instance with the `written` settings, over those `flags` that it has and that are not None."""
    settings = {key: flags[key] for key in setting_names(kind) if flags.get(key) is not None}
    return build(kind, settings | read_settings(name, written), name)


def full_spec(members: Members) -> str:
    """The spec with every setting written out, so that it means the same if a default changes."""

    def settings(plugin: Any) -> Iterable[str]:
        return (f"{key}={value}" for key, value in asdict(plugin).items() if value is not None)

    return _write(members, settings)


def short_spec(members: Members) -> str:
    """The spec as tables show it: without default settings, and without the folders of any path."""

    def settings(plugin: Any) -> Iterator[str]:
        for field in fields(plugin):
            if (value := getattr(plugin, field.name)) != field.default:
                shown = f"{value:.10g}" if isinstance(value, float) else PurePath(str(value)).name
                yield f"{field.name}={shown}"

    return _write(((short_name(name), plugin) for name, plugin in members), settings)


def short_name(name: str) -> str:
    """A class's name in place of its file's path."""
    return WORST_OF * name.startswith(WORST_OF) + name.rpartition(":")[2]


def _write(members: Members, settings: Callable[[Any], Iterable[str]]) -> str:
    return "+".join(":".join(filter(None, [name, ",".join(settings(plugin))])) for name, plugin in members)
