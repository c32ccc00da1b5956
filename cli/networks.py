from .output import JsonFlag
from .plugin_list import list_plugins


def command(as_json: JsonFlag = False) -> None:
    """List the installed networks, with the sites that adversaries can perturb.

    Each also has a site after every layer of its encoder, such as layer6.

    \b
    Example:
      advcoref networks
    """
    from advcoref.network.catalogue import NETWORKS, find_network

    list_plugins(NETWORKS.names(), find_network, ["sites"], as_json)
