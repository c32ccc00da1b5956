"""The options of the commands that run a trained model."""

from typing import Annotated

from typer import Argument, Option

Model = Annotated[str, Argument(metavar="MODEL", help="en-base, en-large, a model's folder or a Hub id.")]
Int8 = Annotated[bool, Option("--int8", help="Quantise the model, for speed on a CPU.")]
Device = Annotated[str | None, Option(help="cpu, cuda, cuda:1, mps...  [default: the best there is]")]
