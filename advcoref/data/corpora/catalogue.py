"""The corpora that have names. To add one, give it a file here and a line below."""

from ..mixtures import JOINER
from .ancor import ANCOR
from .counter_gap import COUNTER_GAP
from .everyday import EVERYDAY
from .gap import GAP
from .gicoref import GICOREF
from .knowref import KNOWREF
from .litbank import LITBANK
from .narc import NARC
from .ontogum import ONTOGUM, ONTOGUM_OPEN
from .starter import STARTER, STARTER_GAP
from .winobias import WINOBIAS
from .winogender import WINOGENDER

CORPORA = {
    "ontogum": ONTOGUM,
    "ontogum-open": ONTOGUM_OPEN,
    "litbank": LITBANK,
    "gap": GAP,
    "winobias": WINOBIAS,
    "counter-gap": COUNTER_GAP,
    "knowref": KNOWREF,
    "winogender": WINOGENDER,
    "gicoref": GICOREF,
    "everyday": EVERYDAY,
    "ancor": ANCOR,
    "narc": NARC,
    "starter": STARTER,
    "starter-gap": STARTER_GAP,
}


def origins(name: str) -> set[str]:
    """The collections that a corpus or mixture draws on. `ontogum-open` and `ontogum` share one."""
    members = (member.partition(":")[0] for member in name.split(JOINER))
    return {CORPORA[member].folder if member in CORPORA else member for member in members}
