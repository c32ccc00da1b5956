"""Fills in the results page: whatever lies between `<!-- NAME -->` and `<!-- end -->`, and the plot."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from pathlib import Path
from statistics import fmean

from contrasts import (
    RENAMED,
    TITLES,
    Arms,
    difference,
    extra_gain,
    finished_arms,
    renaming_cost,
    summarise,
)
from design import ARMS, BASELINE, OTHERS, REFERENCE, SEARCH, SEEDS, Records, name_of, unfinished
from plot import draw

from advcoref.files import write_text
from advcoref.reports.ablation import ablation_tables
from advcoref.reports.markup import to_markdown
from advcoref.scoring.effects import Effect
from advcoref.tables import Cell, Table, figure, interval, p_value

BLOCK = re.compile(r"(<!-- (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def rewrite_page(records: Records, page: Path) -> None:
    if BASELINE in (arms := finished_arms(records)):
        write_text(page, filled(page.read_text("utf-8"), records))
        draw(arms, page.with_suffix(".svg"))


def filled(text: str, records: Records) -> str:
    arms = finished_arms(records)
    blocks = {
        "scores": ablation_tables(summarise(arms)),
        "contrasts": [_contrasts(arms)],
        "sites": [_sites(arms)],
        "search": [_search(records)],
        "reference": [_attack(arms), _winobias(arms)],
        "others": [_others(records)],
        "runs": [_runs(arms)],
    }
    shown = {name: [table for table in tables if table.rows] for name, tables in blocks.items()}
    markdown = {name: to_markdown(own or ["Not run yet."]) for name, own in shown.items()}
    if short := [f"`{arm}` has {len(own)}" for arm, own in arms.items() if len(own) < len(SEEDS)]:
        markdown["scores"] += f"\nOf the {len(SEEDS)} seeds, {' and '.join(short)} so far.\n"
    left = [f"`{trial.name}`" for trial in unfinished(records)]
    markdown["left"] = f"Still to run: {', '.join(left)}.\n" if left else ""
    return BLOCK.sub(lambda found: found[1] + markdown[found[2]] + found[3], text)


def _contrasts(arms: Arms) -> Table:
    def effects() -> Iterator[tuple[str, str, Effect | None]]:
        for key in RENAMED:
            yield (
                f"Renamed minus original, for {BASELINE}",
                TITLES[RENAMED[key]],
                renaming_cost(arms, BASELINE, key),
            )
        for key in RENAMED:
            yield f"{REFERENCE}'s gain, renamed minus original", TITLES[RENAMED[key]], extra_gain(arms, key)
        for rival, (key, title) in product(ARMS[2:], TITLES.items()):
            yield f"{REFERENCE} minus {rival}", title, difference(arms, rival, REFERENCE, key)

    rows = [
        [
            *_cells(name, title, str(effect.seeds)),
            figure(effect.difference, "+z.2f"),
            interval([effect.difference - effect.margin(), effect.difference + effect.margin()]),
            Cell(p_value(effect.p)),
        ]
        for name, title, effect in effects()
        if effect
    ]
    header = ["Contrast", "Test set", "Seeds", "Diff.", "95% interval", "p"]
    return Table("The other claims (p is uncorrected)", header, rows, labels=2)


def _sites(arms: Arms) -> Table:
    rows = [
        [
            *_cells(arm, site["site"]),
            figure(length := site["mean_row_length"], ".3g"),
            figure(1 / length, ".1%"),
            figure(site["curve"][-1]["change"], "+z.2f"),
        ]
        for arm, site in _first_seeds(arms, "site")
    ]
    header = ["Arm", "Site", "Mean length of a row", "Eps 1 as a share of it", "Its effect on CoNLL F1"]
    return Table(
        "The size of the push, in each arm's own trained model (seed 0, dev)", header, rows, labels=2
    )


def _search(records: Records) -> Table:
    dev = {
        arm: records[name_of(arm, 0)]["summary"]["dev_f1"]
        for arm in (*ARMS, *SEARCH)
        if name_of(arm, 0) in records
    }
    rows = [[Cell(arm), figure(score)] for arm, score in dev.items()] if dev.keys() & SEARCH else []
    return Table("The search (seed 0)", ["Adversary", "Dev CoNLL F1"], rows)


def _attack(arms: Arms) -> Table:
    attacks = list(_first_seeds(arms, "attack"))
    rows = [
        [Cell(arm), Cell(label), *(figure(point["conll_f1"]) for point in attack[curve])]
        for arm, attack in attacks
        for curve, label in (("curve", attack["adversary"]), ("noise", "noise"))
    ]
    sizes = [f"eps {point['eps']:g}" for _, attack in attacks[:1] for point in attack["curve"]]
    return Table("Test CoNLL F1 under attack (seed 0)", ["Trained with", "Attack", *sizes], rows, labels=2)


def _winobias(arms: Arms) -> Table:
    columns = [(kind, side) for kind in ("type1", "type2") for side in ("pro", "anti", "gap")]
    rows = [
        [Cell(arm), *(figure(result["scores"][kind][side]) for kind, side in columns)]
        for arm, result in _first_seeds(arms, "winobias")
    ]
    header = ["Trained with", *(f"Type {kind[-1]} {side}" for kind, side in columns)]
    return Table("CoNLL F1 on WinoBias's test set (seed 0)", header, rows)


def _others(records: Records) -> Table:
    rows = [
        [
            Cell(record["command"].removeprefix("advcoref train ")),
            Cell(", ".join(f"{row['dev_f1']:.1f}" for row in record["history"])),
            figure(record["results"]["original"]["scores"]["conll_f1"]),
        ]
        for name, record in records.items()
        if name in OTHERS and record["results"]
    ]
    return Table("CoNLL F1 of single runs", ["Options of train", "Dev, by epoch", "Test"], rows, labels=2)


def _runs(arms: Arms) -> Table:
    def machines(records: Iterable[dict]) -> str:
        return "; ".join(
            sorted({"{processor}, threads: {threads}".format_map(r["machine"]) for r in records})
        )

    rows = [
        [
            *_cells(arm, machines(own.values())),
            Cell(", ".join(f"{record['summary']['dev_f1']:.2f}" for record in own.values())),
            figure(fmean(record["summary"]["training_seconds"] for record in own.values()) / 60, ".0f"),
        ]
        for arm, own in arms.items()
    ]
    return Table("The runs", ["Arm", "Machine", "Dev CoNLL F1, by seed", "Minutes to train"], rows, labels=2)


def _first_seeds(arms: Arms, key: str) -> Iterator[tuple[str, dict]]:
    return (
        (arm, own[0]["results"][key]) for arm, own in arms.items() if key in own.get(0, {}).get("results", ())
    )


def _cells(*texts: str) -> Sequence[Cell]:
    return [Cell(text) for text in texts]
