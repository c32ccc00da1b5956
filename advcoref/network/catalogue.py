"""The installed networks, and how a saved model finds its own."""

import os

from ..core.errors import AdvcorefError
from ..core.plugins import Registry, import_file
from .contract import Network

NETWORKS = Registry("advcoref.networks", Network)  # type: ignore[type-abstract]
VARIABLE = "ADVCOREF_NETWORKS"


def find_network(name: str) -> type[Network]:
    """The network of `--network`: an installed one, `path/to/file.py:ClassName`, or an imported class."""
    kind = (None if ".py" in name or name in NETWORKS.names() else _user_class(name)) or NETWORKS.find(name)
    if missing := sorted(kind.__abstractmethods__):
        raise AdvcorefError(f"The network {name!r} must define {', '.join(missing)}.")
    return kind


def saved_name(name: str) -> str:
    """What a model's config calls the network. A file's path is neither published nor run on loading."""
    kind = find_network(name)
    return NETWORKS.name_of(kind) if ".py" in name else name


def find_saved_network(name: str) -> type[Network]:
    """The network that a model's config names. It is never a file, since the config may be a stranger's."""
    if kind := NETWORKS.find(name) if name in NETWORKS.names() else _user_class(name):
        return kind
    raise AdvcorefError(
        f"This model needs the network {name!r}, and loading a model runs none of its code. Install the "
        f"package that has it, import its class first, or name its file in ${VARIABLE}."
    )


def _user_class(name: str) -> type[Network] | None:
    """The class of that name among those imported, or else in the files of `$ADVCOREF_NETWORKS`."""
    for file in filter(None, os.environ.get(VARIABLE, "").split(os.pathsep)):
        if not NETWORKS.imported(name):
            import_file(file)
    return NETWORKS.imported(name)
