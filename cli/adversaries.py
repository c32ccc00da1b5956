from .output import JsonFlag
from .plugin_list import list_plugins


def command(as_json: JsonFlag = False) -> None:
    """List the installed adversaries, with their settings.

    Each of `advcoref perturbations` is one too.

    \b
    Example:
      advcoref adversaries
    """
    from advcoref.adversarial.sets import adversary_names, find_adversary

    list_plugins(adversary_names(), find_adversary, ["site", "loss"], as_json)
