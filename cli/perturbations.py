from .output import JsonFlag
from .plugin_list import list_plugins


def command(as_json: JsonFlag = False) -> None:
    """List the installed perturbations, with their settings.

    \b
    Example:
      advcoref perturbations
    """
    from advcoref.perturbations.sets import PERTURBATIONS, perturbation_names

    list_plugins(perturbation_names(), PERTURBATIONS.find, ["family", "language"], as_json)
