from typing import Annotated

from typer import Option

from advcoref.core.tables import Table

from .output import JsonFlag, print_result


def command(
    clear: Annotated[bool, Option("--clear", help="Remove all features. The corpora stay.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Show the cache of corpora and encoders' features, or clear the features.

    $ADVCOREF_CACHE names its folder. Past $ADVCOREF_CACHE_GB, the least recently used features go.

    \b
    Example:
      advcoref cache --clear
    """
    from advcoref.core.cache import FEATURES, GIGABYTE, clear_features, feature_limit, files_in
    from advcoref.core.files import cache_dir

    limit = feature_limit()
    if clear:
        clear_features()
    files = {part: files_in(cache_dir(part)).values() for part in (FEATURES, "corpora")}
    parts = {
        part: {"files": len(stats), "bytes": sum(file.st_size for file in stats)}
        for part, stats in files.items()
    }
    rows = ((part, size["files"], size["bytes"] / GIGABYTE) for part, size in parts.items())
    table = Table(str(cache_dir()), ("Holds", "Files", "GB"), rows)
    note = f"Features are kept up to {limit / GIGABYTE:g} GB."
    print_result(as_json, {"folder": str(cache_dir()), "feature_limit_bytes": limit, **parts}, [table, note])
