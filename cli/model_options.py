"""The options of the commands that run a trained model, or any other resolver."""

from typing import Annotated

from typer import Argument, Option

Model = Annotated[str, Argument(metavar="MODEL", help="A ready model such as en-base, a folder or a Hub id.")]
Int8 = Annotated[bool, Option("--int8", help="Quantise the model, for speed on a CPU.")]
Device = Annotated[str | None, Option(help="cpu, cuda, cuda:1, mps...  [default: the best there is]")]
Language = Annotated[
    str | None,
    Option(metavar="CODE", help="Chooses spaCy's tokeniser for raw text.  [default: the model's own, or en]"),
]
Timeout = Annotated[
    float | None,
    Option(min=0.001, max=10**6, metavar="SECONDS", help="The longest that one call of a resolver may take."),
]
RESOLVERS = (
    "en-base, another model's name, folder or Hub id, file.py:function, or one that `advcoref resolvers` "
    "lists, such as fastcoref:MODEL,python=PATH. NAME=... labels one."
)
