import gzip
import re
import time

import pytest

from advcoref.core.errors import DataError
from advcoref.data.corpus import open_corpus
from advcoref.data.faults import Faults, reporting
from advcoref.data.formats import ancor, read_documents, write_documents

SAMPLE = """<?xml version='1.0' encoding='UTF8'?>
<tei:TEI xmlns:tei="http://www.tei-c.org/ns/1.0">
<tei:text><tei:body><tei:div tei:type="section">
  <tei:u xml:id="u0" tei:who="#spk1"/>
  <tei:u xml:id="u1" tei:who="#spk1">
    <tei:w xml:id="w0">le</tei:w> <tei:w xml:id="w1">musée</tei:w> <tei:w xml:id="w2">euh</tei:w>
    <tei:vocal><tei:desc>toux</tei:desc></tei:vocal>
    <tei:w xml:id="w3">ancien</tei:w> <tei:pc xml:id="w4">?</tei:pc>
  </tei:u>
  <tei:u xml:id="u2">
    <tei:w xml:id="w5">il</tei:w> <tei:w xml:id="w6">pleut</tei:w>
  </tei:u>
  <tei:u xml:id="u3" tei:who="#spk2">
    <tei:w xml:id="w7">il</tei:w> <tei:w xml:id="w8">ferme</tei:w>
    <tei:w xml:id="w9">la</tei:w> <tei:w xml:id="w10">porte</tei:w>
  </tei:u>
</tei:div></tei:body></tei:text>
<tei:standOff><tei:annotation>
  <tei:spanGrp tei:subtype="mention">
    <tei:span xml:id="it" tei:from="#w7" tei:to="#w7" tei:ana="#it-fs"/>
    <tei:span xml:id="door" tei:from="#w9" tei:to="#w10"/>
  </tei:spanGrp>
  <tei:spanGrp tei:subtype="expletive"><tei:span xml:id="rain" tei:from="#w5" tei:to="#w5"/></tei:spanGrp>
  <tei:spanGrp tei:subtype="mention.discontinuous">
    <tei:span xml:id="museum" tei:target="#w3 #w0 #w1" tei:ana="#museum-fs"/>
  </tei:spanGrp>
  <tei:fs xml:id="it-fs">
    <tei:f tei:name="type"><tei:string>PR</tei:string></tei:f>
    <tei:f tei:name="CONTENT"><tei:string>il</tei:string></tei:f>
  </tei:fs>
  <tei:fs xml:id="museum-fs"><tei:f tei:name="NEW"><tei:symbol tei:value="YES"/></tei:f></tei:fs>
  <tei:linkGrp tei:subtype="coreference">
    <tei:link xml:id="link" tei:target="#museum #it" tei:ana="#link-fs"/>
  </tei:linkGrp>
  <tei:fs xml:id="link-fs"><tei:f tei:name="type"><tei:string>ANAPHORE</tei:string></tei:f></tei:fs>
  <tei:linkGrp tei:subtype="associative_anaphora"><tei:link tei:target="#museum #door"/></tei:linkGrp>
  <tei:linkGrp tei:subtype="chain"><tei:link xml:id="chain" tei:target="#it #museum"/></tei:linkGrp>
</tei:annotation></tei:standOff>
</tei:TEI>
"""


def read_ancor(path):
    with reporting(path) as faults:
        return ancor.read_ancor(path, faults)


@pytest.fixture
def save(tmp_path):
    def write(content=SAMPLE, name="visite.tei"):
        path = tmp_path / "OTG" / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


def test_reads_turns_speakers_mentions_labels_and_links(save):
    document = read_ancor(save())
    assert (document.doc_key, document.genre) == ("visite", "OTG")
    assert document.sentences == (
        ("le", "musée", "euh", "ancien", "?"),
        ("il", "pleut"),
        ("il", "ferme", "la", "porte"),
    )
    assert document.turns == (0, 5, 7)
    assert document.speakers == ("spk1",) * 5 + (None,) * 2 + ("spk2",) * 4
    assert document.clusters == (((0, 3), (7, 7)), ((9, 10),))
    assert document.mention_labels == ((0, 3, "NEW", "YES"), (7, 7, "type", "PR"))
    assert document.links == (((7, 7), (0, 3), "ANAPHORE"),)


@pytest.mark.parametrize(
    "variant",
    [
        SAMPLE.encode("utf-8-sig"),
        SAMPLE.encode("utf-16"),
        SAMPLE.replace("UTF8", "windows-1252").encode("cp1252"),
        gzip.compress(SAMPLE.encode(), mtime=0),
        SAMPLE.replace("\n", "\r\n"),
        f"\n\n{SAMPLE.rstrip()}",
        SAMPLE.replace("tei:", "").replace("xmlns:tei", "xmlns"),
        SAMPLE.replace("musée", "\n  mus&#233;e\n"),
        SAMPLE.replace("?>", "?><!DOCTYPE TEI>"),
        SAMPLE.replace("#museum #it", "#it #museum"),
        re.sub('(<tei:w xml:id="w9".*)', r"<tei:seg>\1</tei:seg>", SAMPLE),
    ],
    ids=range(11),
)
def test_ordinary_variants_read_as_the_clean_file(save, variant):
    clean = read_ancor(save())
    assert read_ancor(save(variant)) == clean


def test_json_lines_keeps_everything(save, tmp_path):
    documents = read_documents(save())
    write_documents(documents, tmp_path / "copy.jsonl")
    assert read_documents(tmp_path / "copy.jsonl") == documents


def test_many_files_give_one_notice_with_a_count(save, caplog):
    for number in range(3):
        folder = save(name=f"{number}.tei").parent
    read_documents(folder)
    [notice] = caplog.messages
    assert "0.tei:25: a discontinuous mention" in notice
    assert "3 times" in notice


@pytest.mark.parametrize(
    ("old", "new", "notice", "clusters"),
    [
        ('"#w9" tei:to="#w10"', '"#w0" tei:to="#w3"', "same first and last", (((0, 3),), ((7, 7),))),
        ('#it #museum"/>', '#it #museum"/><tei:link tei:target="#it #door"/>', "two chains", None),
        ('tei:ana="#it-fs"', 'tei:ana="#lost"', "features", None),
        (' tei:ana="#link-fs"', "", "dropped a link", None),
        ("<tei:vocal>", "<tei:w/><tei:vocal>", "empty word", None),
    ],
)
def test_repairs_are_noticed(save, caplog, old, new, notice, clusters):
    expected = clusters or read_ancor(save()).clusters
    assert read_ancor(save(SAMPLE.replace(old, new))).clusters == expected
    assert notice in caplog.text


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('tei:to="#w10"', 'tei:to="#w99"', ":21: .*'w99'"),
        ("#it #museum", "#it #rain", ":37: .*'rain'"),
        ('xml:id="w6"', 'xml:id="w5"', ":11: .*'w5'"),
        ('xml:id="door"', 'xml:id="it"', ":21: .*'it'"),
        ('"chain"><', '"other"><', ":33: .*chains"),
        ("pleut</tei:w>", "pleut", ":12: .*XML"),
        ("pleut", "&pluie;", ":11: .*XML"),
        ("www.tei-c.org", "example.org", "not TEI"),
    ],
)
def test_faults_name_their_line(save, old, new, message):
    with pytest.raises(DataError, match=message):
        read_ancor(save(SAMPLE.replace(old, new)))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_entity_expansion_is_refused_at_once(save, encoding):
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    text = SAMPLE.replace("?>", f'?>\n<!DOCTYPE TEI [<!ENTITY e0 "ha">{entities}]>').replace("pleut", "&e10;")
    started = time.process_time()
    with pytest.raises(DataError, match=":2: declares XML entities"):
        read_ancor(save(text.encode(encoding)))
    assert time.process_time() - started < 1


def test_deep_nesting_neither_recurses_nor_repeats_words(save):
    nested = "<tei:u><tei:w>oui</tei:w>" * 5000 + "</tei:u>" * 5000
    document = read_ancor(save(SAMPLE.replace("</tei:div>", f"{nested}</tei:div>")))
    assert document.words[11:] == ("oui",) * 5000


def test_the_real_dev_split(corpora):
    faults = Faults()
    documents = [ancor.read_ancor(path, faults) for path in open_corpus("ancor").files("dev")]
    assert not faults.errors
    assert (len(documents), sum(len(document.words) for document in documents)) == (53, 47_475)
    assert sum(len(document.mentions) for document in documents) == 11_865
    assert {link.type for recording in documents for link in recording.links} == {
        "ANAPHORE",
        "DIRECTE",
        "INDIRECTE",
    }
