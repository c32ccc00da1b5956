"""`Entity=` against udapi, CorefUD's own library, on random mentions with heads, gaps and empty nodes."""

from random import Random

import pytest
from udapi.core.document import Document as UdapiDocument

from advcoref.core.document import TreeMention
from advcoref.data.faults import Faults
from advcoref.data.formats import conllu
from advcoref.data.formats.corefud import FIELDS, write_mentions

SEEDS = range(300)


@pytest.fixture(autouse=True)
def no_forced_collections(monkeypatch):
    """A full garbage collection for each small document would take minutes."""
    monkeypatch.setattr("gc.collect", lambda *generation: 0)


def random_case(seed, gaps):
    """One sentence's row ids by node, and its mentions with their chains' ids."""
    random, ids = Random(seed), {}
    if random.random() < 0.3:
        ids[0, conllu.BEFORE_FIRST_WORD + 1] = "0.1"
    for word in range(random.randint(1, 10)):
        ids[word, 0] = str(word + 1)
        ids |= {(word, steps): f"{word + 1}.{steps}" for steps in range(1, random.choice([1, 1, 1, 2, 3]))}
    nodes, mentions, extents = list(ids), [], []
    for _ in range(random.randint(1, 8)):
        chain, start = f"e{random.choice([1, 2, 3, 10])}", random.randrange(len(nodes))
        stretch = nodes[start : start + random.randint(1, 6)]
        kept = [node for node in stretch if not gaps or random.random() < 0.7] or stretch
        extent, has_gaps = set(stretch), kept != stretch
        # Brackets cannot tell apart two mentions of one chain that cross, or whose pieces interleave.
        if all(
            extent.isdisjoint(other) or (not (has_gaps or other_gaps) and (extent < other or other < extent))
            for other_chain, other, other_gaps in extents
            if other_chain == chain
        ):
            extents.append((chain, extent, has_gaps))
            mentions.append((chain, TreeMention(tuple(kept), random.choice(kept))))
    return ids, mentions


def as_conllu(ids, brackets):
    lines = ["# newdoc id = d", f"# global.Entity = {FIELDS}", "# sent_id = 1"]
    for node, row_id in ids.items():
        tree = "_\t_\t1:dep" if node[1] else f"{int(row_id != '1')}\tdep\t_"
        misc = f"Entity={brackets[node]}" if node in brackets else "_"
        lines.append(f"{row_id}\tw\t_\t_\t_\t_\t{tree}\t{misc}")
    return "\n".join([*lines, "", ""])


def in_udapi(text):
    document = UdapiDocument()
    document.from_conllu_string(text)
    return document


def written_by_udapi(ids, mentions):
    document = in_udapi(as_conllu(ids, {}))
    by_id = {str(node.ord): node for node in document.nodes_and_empty}
    entities = {chain: document.create_coref_entity(eid=chain) for chain in dict(mentions)}
    for chain, mention in mentions:
        entities[chain].create_mention(by_id[ids[mention.head]], [by_id[ids[node]] for node in mention.nodes])
    return document.to_conllu_string()


def entity_cells(text):
    return [line.rpartition("\t")[2] for line in text.splitlines() if "\t" in line]


@pytest.mark.parametrize("gaps", [False, True])
def test_we_read_what_udapi_writes(gaps):
    for seed in SEEDS:
        ids, mentions = random_case(seed, gaps)
        faults, chains = Faults(), {}
        ((_, document),) = conllu.parse(written_by_udapi(ids, mentions), "d", faults)
        for chain, mention in mentions:
            chains.setdefault(chain, []).append(mention[:2])
        read = [sorted(mention[:2] for mention in chain) for chain in document.conllu_source.chains]
        assert not faults.errors and sorted(read) == sorted(map(sorted, chains.values())), seed


@pytest.mark.parametrize("gaps", [False, True])
def test_udapi_reads_what_we_write(gaps):
    written = ""
    for seed in SEEDS:
        ids, mentions = random_case(seed, gaps)
        written += (
            text := as_conllu(
                ids, write_mentions([({"eid": eid}, mention) for eid, mention in mentions], ids)
            )
        )
        read = [
            (mention.entity.eid, [str(word.ord) for word in mention.words], str(mention.head.ord))
            for mention in in_udapi(text).coref_mentions
        ]
        meant = [(chain, list(map(ids.get, mention.nodes)), ids[mention.head]) for chain, mention in mentions]
        assert sorted(read) == sorted(meant), seed
    assert ("[3/3]" in written) == gaps


def test_our_brackets_stand_in_the_order_of_udapi_s():
    for seed in SEEDS:
        ids, mentions = random_case(seed, gaps=False)
        ours = as_conllu(ids, write_mentions([({"eid": eid}, mention) for eid, mention in mentions], ids))
        assert entity_cells(ours) == entity_cells(written_by_udapi(ids, mentions)), seed
