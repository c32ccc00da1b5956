from .output import JsonFlag
from .plugin_list import list_plugins


def command(as_json: JsonFlag = False) -> None:
    """List the installed kinds of resolver, with their settings.

    A model's name or folder, and file.py:function, are resolvers too.

    \b
    Example:
      advcoref resolvers
    """
    from advcoref.resolvers.naming import RESOLVERS

    list_plugins(RESOLVERS.names(), RESOLVERS.find, [], as_json)
