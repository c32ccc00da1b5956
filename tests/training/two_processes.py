"""Run by torchrun: `two_processes.py OUT COMMANDS.json` trains each command, and notes who writes files."""

import json
import sys
from pathlib import Path

from accelerate import PartialState

from advcoref_cli.main import app

out, commands = Path(sys.argv[1]), json.loads(Path(sys.argv[2]).read_text())
touched = []


def watch(event, arguments):
    writing = event == "os.rename" or (event == "open" and "w" in (arguments[1] or ""))
    if writing and str(arguments[0]).startswith(str(out)):
        touched.append(str(arguments[0]))


sys.addaudithook(watch)
for command in commands:
    app(["train", *command], standalone_mode=False)
assert PartialState().num_processes == 2
out.with_name(f"writes-{PartialState().process_index}.json").write_text(json.dumps(touched))
