"""Which links make chains, in every annotation tool's files."""

import json
from itertools import accumulate

import pytest

from advcoref.core.errors import DataError
from advcoref.data.formats import read_documents

TEXT = "Ann Acme She it"
WORDS = TEXT.split()
STARTS = list(accumulate((len(word) + 1 for word in WORDS), initial=0))
BOUNDS = [(start, start + len(word)) for start, word in zip(STARTS, WORDS, strict=False)]
APART = [[word] for word in WORDS]
ANN_AND_SHE = [["Ann", "She"], ["Acme"], ["it"]]
CHAIN = "#T_CH=webanno.custom.Link|referenceRelation|referenceType"
SPANS = "#T_SP=webanno.custom.Span|label"


def brat(path, links, words=range(4)):
    path.with_suffix(".txt").write_text(TEXT)
    spans = [f"T{n}\tX {BOUNDS[word][0]} {BOUNDS[word][1]}\t{WORDS[word]}" for n, word in enumerate(words)]
    relations = [f"R{n}\t{label} Arg1:T{a} Arg2:T{b}" for n, (label, a, b) in enumerate(links)]
    path.with_suffix(".ann").write_text("\n".join([*spans, *relations]))


def label_studio(path, links, words=range(4)):
    result = [
        {"id": f"m{n}", "value": dict(zip(("start", "end"), BOUNDS[word], strict=True))}
        for n, word in enumerate(words)
    ]
    result += [
        {"type": "relation", "from_id": f"m{a}", "to_id": f"m{b}", "labels": [label] * bool(label)}
        for label, a, b in links
    ]
    task = {"id": path.name, "data": {"text": TEXT}, "annotations": [{"result": result}]}
    path.with_suffix(".json").write_text(json.dumps([task]))


def doccano(path, links, words=range(4)):
    entities = [
        {"id": n + 7, "label": "X", "start_offset": BOUNDS[word][0], "end_offset": BOUNDS[word][1]}
        for n, word in enumerate(words)
    ]
    relations = [{"id": 1, "from_id": a + 7, "to_id": b + 7, "type": label} for label, a, b in links]
    record = {"id": path.name, "text": TEXT, "entities": entities, "relations": relations, "Comments": []}
    path.with_suffix(".jsonl").write_text(json.dumps(record))


def prodigy(path, links, words=range(4)):
    tokens = [
        {"text": WORDS[n], "start": start, "end": end, "id": n} for n, (start, end) in enumerate(BOUNDS)
    ]
    spans = [{"start": BOUNDS[word][0], "end": BOUNDS[word][1], "label": "X"} for word in words]
    relations = [{"head_span": spans[a], "child_span": spans[b], "label": label} for label, a, b in links]
    record = {"text": TEXT, "tokens": tokens, "spans": spans, "relations": relations, "answer": "accept"}
    path.with_suffix(".jsonl").write_text(json.dumps(record))


def write_webanno(path, layers, cells):
    rows = (
        "\t".join([f"1-{n + 1}", f"{start}-{end}", WORDS[n], *cells[n], ""])
        for n, (start, end) in enumerate(BOUNDS)
    )
    lines = ["#FORMAT=WebAnno TSV 3.3", *layers, "", "", f"#Text={TEXT}", *rows]
    path.with_suffix(".tsv").write_text("\n".join(lines))


def webanno(path, links, words=range(4), layer="Relation"):
    """As INCEpTION does, this declares the relation layer only if the file uses it."""
    cells = []
    for place in range(4):
        row = ["|".join(f"X[{n + 1}]" for n, word in enumerate(words) if word == place) or "_"]
        ending = [(label, a, b) for label, a, b in links if words[b] == place]
        labels = "|".join(label.replace("_", r"\_") or "*" for label, _, _ in ending)
        sources = "|".join(f"1-{words[a] + 1}[{a + 1}_{b + 1}]" for _, a, b in ending)
        cells.append([*row, labels or "_", sources or "_"] if links else row)
    relation = f"#T_RL=webanno.custom.{layer}|label|BT_webanno.custom.Span"
    write_webanno(path, [SPANS, *[relation] * bool(links)], cells)


def chains(folder, **options):
    documents = read_documents(folder, **options)
    return [[list(map(document.text, chain)) for chain in document.clusters] for document in documents]


@pytest.fixture(params=[brat, label_studio, webanno, doccano, prodigy], ids=lambda tool: tool.__name__)
def write(request):
    return request.param


@pytest.mark.parametrize(
    "other", ["President_of", "Not_Coreferent", "NonCoref", "bridging-anaphora", "Preference", "part_of"]
)
def test_other_relations_are_named_and_make_no_chain(tmp_path, write, other, caplog):
    write(tmp_path / "a", [("Coreference", 2, 0), (other, 0, 1)])
    write(tmp_path / "b", [(other, 0, 1)])
    write(tmp_path / "c", [])
    assert chains(tmp_path) == [ANN_AND_SHE, APART, APART]
    assert repr(other) in caplog.text


@pytest.mark.parametrize("label", ["COREF", "co-reference", "Coréférence", "sameAs", "Refers_to", "IDENT"])
def test_the_usual_names_of_identity(tmp_path, write, label, caplog):
    write(tmp_path / "a", [(label, 2, 0)])
    assert (chains(tmp_path), caplog.text) == ([ANN_AND_SHE], "")


@pytest.mark.parametrize(
    "links", [[("gleich", 2, 0), ("Chef", 0, 1)], [("gleich", 2, 0), ("coref", 3, 1), ("same_family", 0, 1)]]
)
def test_doubtful_labels_are_asked_about_and_the_user_s_own_replace_the_usual(tmp_path, write, links):
    write(tmp_path / "a", links)
    with pytest.raises(DataError, match=r"a\.\w+:\d+: .*'gleich' \(1\).*--identity"):
        read_documents(tmp_path)
    assert chains(tmp_path, identity=["Gleich"]) == [ANN_AND_SHE]
    with pytest.raises(DataError, match=r"'glech'.*'gleich'"):
        read_documents(tmp_path, identity=["glech"])


def test_the_commands_take_the_label(cli, tmp_path):
    brat(tmp_path / "a", [("gleich", 2, 0), ("dito", 3, 1)])
    flags = ("--identity", "gleich", "--identity", "dito")
    assert cli("data", "check", tmp_path).status == 2
    assert cli("data", "check", tmp_path / "a.ann", "--json", *flags).json["splits"]["a"]["chains"] == 2
    assert cli("data", "convert", tmp_path / "a.ann", tmp_path / "b.jsonl", *flags).status == 0
    assert chains(tmp_path / "b.jsonl") == [[["Ann", "She"], ["Acme", "it"]]]


def test_a_link_with_no_label_is_identity_unless_both_kinds_have_labels(tmp_path):
    label_studio(tmp_path / "a", [("", 2, 0), ("bridging", 0, 1)])
    assert chains(tmp_path) == [ANN_AND_SHE]
    label_studio(tmp_path / "a", [("", 2, 0), ("bridging", 0, 1), ("coref", 3, 1)])
    with pytest.raises(DataError, match="no label"):
        read_documents(tmp_path)
    assert chains(tmp_path, identity=[""]) == [ANN_AND_SHE]
    assert chains(tmp_path, identity=["coref"]) == [[["Ann"], ["Acme", "it"], ["She"]]]


def test_a_span_that_is_marked_twice_is_one_mention(tmp_path, write):
    write(tmp_path / "a", [("coref", 0, 1), ("coref", 2, 3)], words=[0, 2, 2, 3])
    write(tmp_path / "b", [("coref", 2, 1)], words=[0, 0, 2])
    for repair in (True, False):
        assert chains(tmp_path, repair=repair) == [[["Ann", "She", "it"]], [["Ann", "She"]]]


@pytest.mark.parametrize(
    ("links", "expected"),
    [
        (["coref->1-1", "", "bridging->1-2", "*->1-3"], [["Ann", "She"], ["it"]]),
        (["*->1-1|*->2-1", "", "*->2-2", ""], [["Ann", "She"]]),
        (["*->1-1", "", "*->1-2|*->2-1", "*->2-2"], [["Ann", "She", "it"]]),
        (["*->1-1", "*->2-1", "*->1-2|*->2-2", ""], [["Ann", "She"], ["Acme"]]),
    ],
    ids=["cut at bridging", "singleton twice", "continued", "split antecedent"],
)
def test_a_chain_layer(tmp_path, links, expected):
    write_webanno(tmp_path / "a", [CHAIN], [[link or "_", "*[1]" if link else "_"] for link in links])
    assert chains(tmp_path) == [expected]


def test_a_layer_s_name_is_the_label_of_links_that_have_none(tmp_path):
    webanno(tmp_path / "a", [("", 2, 0)], layer="Coref")
    assert chains(tmp_path) == [ANN_AND_SHE]
    webanno(tmp_path / "a", [("", 2, 0)], layer="Bridging")
    assert chains(tmp_path) == [APART]
    webanno(tmp_path / "a", [("", 2, 0)], layer="Gleich")
    assert chains(tmp_path, identity=["Gleich"]) == [ANN_AND_SHE]
    webanno(tmp_path / "a", [("coref", 2, 0), ("pred", 1, 0)], layer="Coref")
    with pytest.raises(DataError, match="'pred'"):
        read_documents(tmp_path)
    assert chains(tmp_path, identity=["coref"]) == [ANN_AND_SHE]


def test_a_dependency_is_no_link(tmp_path):
    webanno(tmp_path / "a", [("appos", 2, 0)], layer="Dependency")
    with pytest.raises(DataError, match="no chain layer"):
        read_documents(tmp_path)


def test_litbank_s_brat_files_name_their_chains_in_a_second_mark(tmp_path):
    (tmp_path / "a.txt").write_text(TEXT)
    marks = [("PROP_PER", 0), ("NOM_PER", 1), ("PRON_PER", 2), ("Ann-0", 0), ("Ann-0", 2), ("it-1", 3)]
    lines = [
        f"T{n}\t{kind} {BOUNDS[at][0]} {BOUNDS[at][1]}\t{WORDS[at]}" for n, (kind, at) in enumerate(marks)
    ]
    (tmp_path / "a.ann").write_text("\n".join([*lines, "R1\tappos Arg1:T1 Arg2:T0"]))
    assert chains(tmp_path) == [ANN_AND_SHE]
    (tmp_path / "a.ann").write_text("T1\tCOVID-19 0 3\tAnn\nT2\tCOVID-19 4 8\tAcme")
    assert chains(tmp_path) == [[["Ann"], ["Acme"]]]
    (tmp_path / "a.ann").write_text("MENTION\tT1\t0\t0\t0\t0\tAnn\tPER\tPROP\nCOREF\tT1\tAnn-0")
    with pytest.raises(DataError, match="LitBank's own tables"):
        read_documents(tmp_path)
