"""`stress --dry-run`: what the language models would be asked."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from advcoref.core.errors import AdvcorefError
from advcoref.core.tables import Table

from .output import print_json, say, show

if TYPE_CHECKING:
    from advcoref.core.document import Document
    from advcoref.resolvers import NamedResolver


def show_cost(resolvers: "Sequence[NamedResolver]", texts: "Sequence[Document]", as_json: bool) -> None:
    from advcoref.resolvers.llm.prompted import Prompted

    costs = {
        resolver.name: resolver.function.cost(list(dict.fromkeys(map(resolver.view, texts))))
        for resolver in resolvers
        if isinstance(resolver.function, Prompted)
    }
    if not costs:
        raise AdvcorefError("--dry-run counts the requests of llm: resolvers, and there is none.")
    if as_json:
        print_json({name: cost._asdict() for name, cost in costs.items()})
        return
    header = ["Resolver", "Requests", "Kept replies", "Tokens in", "Tokens out"]
    show([Table("What this call would send", header, ([name, *cost] for name, cost in costs.items()))])
    say("Nothing was sent. The tokens are estimates, and leave out any that a model spends on reasoning.")
