import zipfile

import pytest
from renaming import rename_documents

from advcoref.core.errors import AdvcorefError, DataError
from advcoref.leakage.gazetteer import load_gazetteer
from advcoref.leakage.pools import part_of

TOWNS = [f"{start}{end}" for start in ("Alder", "Birk", "Cold", "Dun") for end in ("mouth", "wick", "stead")]


def row(name, code="PPL", population=20_000):
    return "\t".join(["1", name, name, "", "0", "0", code[0], code, *[""] * 6, str(population), *[""] * 4])


@pytest.fixture
def dump(tmp_path):
    path = tmp_path / "towns.txt"
    path.write_text("\n".join([*map(row, TOWNS), row("Mount Grim", "MT")]) + "\n", encoding="utf-8")
    return path


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("[1 G:Denver ] grew . [2 G:Denver 's ] mayor left", "#1 grew . #1 's mayor left"),
        (
            "[1 G:France ] , [2 G:Georgia ] , [3 G:England ] , [4 G:Asia ]",
            "France , Georgia , England , Asia",
        ),
        ("[1 G:Beijing ] says [1 G:China ] will sign", "Beijing says China will sign"),
        ("[1 G:Xyzzyville ] and [2 G:Downtown ] and [3 G:West ]", "Xyzzyville and Downtown and West"),
        ("[1 G:New_York_City ] or [1 G:New_York ]", "#1 #2 City or #1 #2"),
        ("[1 G:the_State_of_Texas ] or [1 the G:State ]", "the State of #1 or the State"),
        ("[1 G:Mexico_City ] is in [2 G:Mexico ]", "#1 #2 is in Mexico"),
        ("[1 G:Mumbai ] was [1 G:Bombay ]", "#1 was #1"),
        ("[1 G:California ] or [1 G:Calif. ]", "#1 or #1"),
        ("[1 G:Seattle ] or [1 G:Oregon ]", "#1 or #2"),
        ("[1 G:Denver and G:Seattle ] or [1 G:Seattle and G:Denver ]", "#1 and #2 or #2 and #1"),
        ("[1 G:Denver ] , home of O:Denver_Steel", "#1 , home of Denver Steel"),
    ],
)
def test_which_words_change(shape, markup, expected):
    assert shape(markup) == expected


def test_the_wide_scope_follows_a_place_into_what_is_named_after_it(shape):
    markup = "[1 G:York ] has G:York_Harbour and O:York_Steel , unlike G:New_York or P:Ann_York"
    assert shape(markup, scope="all") == "#1 has #1 Harbour and #1 Steel , unlike New York or Ann York"


@pytest.mark.parametrize(("short", "form"), [("G:LA", "{}{}"), ("L.A.", "{}.{}."), ("G:L._A.", "{}. {}.")])
def test_an_acronym_is_respelled(rename, short, form):
    first, second, *rest = rename(f"[1 G:Los_Angeles ] [1 {short} ]")
    assert first != "Los" and " ".join(rest) == form.format(first[0], second[0])


@pytest.mark.parametrize(
    ("name", "category"),
    [("Denver", "city"), ("San_Diego", "city"), ("Oregon", "ADM1"), ("Yolo_County", "ADM2")],
)
def test_a_place_keeps_its_category(rename, name, category):
    for seed in range(3):
        words = tuple(word.lower() for word in rename(f"[1 G:{name} ]", seed=seed))
        assert words != tuple(name.lower().split("_"))
        assert load_gazetteer().category(words) == category


def test_the_packaged_lists_keep_each_seed_s_names(rename):
    assert (
        " ".join(rename("[1 G:Denver ] [2 G:Oregon ] [3 G:Yolo_County ] [4 G:Peru ]", seed=1))
        == "Kabwe Neembucu McCreary County Peru"
    )


def test_a_named_dump_is_the_only_source_of_places(document, train, dump):
    text = document("[1 G:Dunwick ] [2 G:Denver ] [3 G:Mount_Grim ]")
    renamed = rename_documents([text], train, geonames=[dump])
    new, *rest = renamed.documents[0].words
    assert new in set(TOWNS) - {"Dunwick"} and rest == ["Denver", "Mount", "Grim"]
    assert renamed.report["kept_chains"] == {"not in the gazetteer": 2}
    assert any(source["name"] == "towns.txt" and source["sha256"] for source in renamed.report["sources"])


def test_an_exhausted_pool_is_an_error(document, train, dump):
    size = sum(part_of(town.lower()) == "evaluation" for town in TOWNS if town != "Dunwick")
    texts = [document("[1 G:Dunwick ]", str(number)) for number in range(size + 1)]
    renamed = rename_documents(texts[:size], train, geonames=[dump])
    assert len({text.words for text in renamed.documents}) == size
    with pytest.raises(AdvcorefError, match=rf"city.*\b{size}\b.*--geonames"):
        rename_documents(texts, train, geonames=[dump])


def test_a_long_name_with_no_match_is_made_of_short_ones(rename, dump):
    dump.write_text(dump.read_text(encoding="utf-8") + row("Great Snoring"), encoding="utf-8")
    first, second = rename("[1 G:Great_Snoring ]", geonames=[dump])
    assert first != second and {first, second} < set(TOWNS)


def test_each_kind_of_dump_is_read(tmp_path):
    with zipfile.ZipFile(tmp_path / "cities.zip", "w") as archive:
        archive.writestr("readme.txt", "Not a table.")
        archive.writestr("cities.txt", "\n".join([row("Açaí"), row("Oldshire", "ADM2H"), row("Elbonia")]))
    (tmp_path / "admin1.txt").write_text("XX.01\tNorthmark\tNorthmark\t7\n", encoding="utf-8")
    (tmp_path / "countryInfo.txt").write_text("#ISO\nXX\tXXX\t0\tXX\tElbonia\tMud\n", encoding="utf-8")
    gazetteer = load_gazetteer([tmp_path])
    categories = [gazetteer.category((name,)) for name in ("acai", "oldshire", "northmark", "elbonia")]
    assert categories == ["city", "ADM2", "ADM1", None]


def test_bad_dumps_are_named(tmp_path):
    with pytest.raises(DataError, match=tmp_path.name):
        load_gazetteer([tmp_path])
    (tmp_path / "bad.txt").write_text(row("Dunwick") + "\nDunwick,PPL\n", encoding="utf-8")
    with pytest.raises(DataError, match=r"bad\.txt:2:"):
        load_gazetteer([tmp_path])
    (tmp_path / "cut.zip").write_bytes(b"PK\x03\x04")
    with pytest.raises(DataError, match=r"cut\.zip"):
        load_gazetteer([tmp_path / "cut.zip"])
