"""The corpora that have names. To add one, give it a file here and a line below."""

from .ancor import ANCOR
from .gap import GAP
from .litbank import LITBANK
from .ontogum import ONTOGUM
from .starter import STARTER, STARTER_GAP
from .winobias import WINOBIAS

CORPORA = {
    "ontogum": ONTOGUM,
    "litbank": LITBANK,
    "gap": GAP,
    "winobias": WINOBIAS,
    "ancor": ANCOR,
    "starter": STARTER,
    "starter-gap": STARTER_GAP,
}
