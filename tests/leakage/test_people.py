import pytest
from renaming import rename_documents


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        # The paper's procedure
        (
            "[1 P:Joris_Van_Damme ] came . [1 P:Van_Damme ] sat . [1 P:Joris ] ate",
            "#1 Van #2 came . Van #2 sat . #1 ate",
        ),
        ("[1 P:Ann_Lee ] ran . [2 P:Ann_Lee ] won . [3 P:Lee ] slept", "#1 #2 ran . #1 #2 won . #2 slept"),
        ("[1 P:Ann_Lee ] ran . P:Ann_Lee won", "#1 #2 ran . Ann Lee won"),
        ("[1 the friend of P:Ann_Lee ] said [1 she ] ran", "the friend of Ann Lee said she ran"),
        ("[1 O:Lee_Motors ] said [1 it ] grew", "Lee Motors said it grew"),
        # Every mention of a chain alike
        ("[1 the judge , P:Ann_Lee ] rose . [1 P:Lee ] spoke", "the judge , #1 #2 rose . #2 spoke"),
        ("[1 P:Ann_Lee ] rose . [1 Lee ] spoke", "#1 #2 rose . #2 spoke"),
        ("[1 P:Ann_Jordan ] rose . [1 G:Jordan ] spoke", "#1 #2 rose . #2 spoke"),
        # Relatives
        ("[1 P:Ann_Rudd ] and [2 P:Tom_Rudd ] wed", "#1 #2 and #3 #2 wed"),
        ("[1 P:Ann_Rudd_Cole ] thanked [2 P:Tom_Rudd ]", "#1 #2 #3 thanked #4 #2"),
        ("[1 P:Ann_Rudd and Tom ] left . [1 P:Tom and Ann ] sang", "#1 #2 and #3 left . #3 and #1 sang"),
        # Titles, offices, numerals and particles
        ("[1 P:Dr._Ann_Lee ] saw [2 P:Prime_Minister_Rudd ]", "Dr. #1 #2 saw Prime Minister #3"),
        ("[1 P:ESA_Administrator_Tom_Rudd ] spoke", "ESA Administrator #1 #2 spoke"),
        ("[1 P:Tom_Rudd_Jr. ] met [2 P:Olaf_IV ]", "#1 #2 Jr. met #3 IV"),
        ("[1 the P:Earl_of_Wexcombe ] met [2 P:Earl_Rudd ]", "the Earl of #1 met #2 #3"),
        ("[1 P:Olaf_the_Stout ] met [2 P:De_la_Vega ]", "#1 the Stout met De la #2"),
        ("[1 P:Ann_King ] met [2 P:King_Olaf ] . [1 Dr. P:King ] bowed", "#1 #2 met King #3 . Dr. #2 bowed"),
        ("[1 the P:Claimant ] , [1 P:Tom_Rudd ] , lost", "the Claimant , #1 #2 , lost"),
        (
            "[1 P:Student ] wrote to [2 the Lord P:High_Chancellor ]",
            "Student wrote to the Lord High Chancellor",
        ),
        ("[1 P:God ] heard [2 P:Mom ] and [3 P:She ]", "God heard Mom and She"),
        ("[1 P:Zxqa_Pastor ] met [2 the P:ESA_Director ]", "#1 #2 met the ESA Director"),
        # Demonyms
        ("[1 an P:Irish_American ] met [2 P:Germans ]", "an Irish American met Germans"),
        ("[1 P:Canadian_Tom_Rudd ] met [2 Mr. P:French ]", "Canadian #1 #2 met Mr. #3"),
        # Initials, nicknames and slips
        ("[1 P:J._R._Rudd ] met [2 P:Josef_K. ]", "J. R. #1 met #2 K."),
        ("[1 P:Robert_Rudd ] or [1 P:Bob ] or [1 P:Robbie ]", "#1 #2 or #1 or #1"),
        ("[1 P:Ann_Hartmann ] rose . [1 Ms P:Hartman ] spoke", "#1 #2 rose . Ms #2 spoke"),
        ("[1 P:Judy ] alias [1 P:Jane ]", "#1 alias #2"),
    ],
)
def test_which_words_change(shape, markup, expected):
    assert shape(markup) == expected


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("[1 P:Ann_Lee ] ran . P:Ann_Lee led O:Lee_Motors", "#1 #2 ran . #1 #2 led #2 Motors"),
        ("[1 P:Will_Rudd ] ran . Will it rain ? Will Rudd knew", "#1 #2 ran . Will it rain ? #1 #2 knew"),
        ("[1 P:June_Rudd ] left in D:June", "#1 #2 left in June"),
        ("[1 P:Ann_Jordan ] saw G:Jordan", "#1 #2 saw Jordan"),
        ("[1 P:Tom_Adam ] met P:Adams", "#1 #2 met Adams"),
    ],
)
def test_the_wide_scope_finds_other_occurrences_of_the_name_alone(shape, markup, expected):
    assert shape(markup, scope="all") == expected


@pytest.mark.parametrize(
    ("markup", "gender"),
    [
        ("[1 P:Zxqa_Rudd ] ran", "male"),
        ("[1 P:Susan_Rudd ] ran", "female"),
        ("[1 P:Susan_Rudd ] said [1 he ] ran", "male"),
        ("[1 P:John_Rudd ] ran . [1 She ] won", "female"),
        ("[1 P:John_Rudd ] said [1 he ] and [1 she ] ran", "female"),
        ("[1 Ms. P:Zxqa_Rudd ] ran", "female"),
        ("[1 Mrs. P:John_Rudd ] said [1 she ] ran", "male"),
    ],
)
def test_the_gender_rule(document, rename, lists, markup, gender):
    first = document(markup).entities[0].start
    for seed in range(5):
        share = lists.male_share[rename(markup, seed=seed, gender_margin=0.1)[first].lower()]
        assert share >= 0.6 if gender == "male" else share <= 0.4


def test_a_lone_name_is_a_surname_unless_the_scope_keeps_its_gender(rename, lists):
    markup = "[1 P:Susan ] met [2 Mr. P:James ]"
    paper = [rename(markup, seed=seed) for seed in range(8)]
    wide = [rename(markup, seed=seed, scope="all") for seed in range(8)]
    assert all(words[0].lower() in lists.census_surnames for words in paper)
    assert all(lists.male_share[words[0].lower()] <= 0.5 for words in wide)
    assert all(words[3].lower() in lists.census_surnames for words in wide)


def test_capitals_and_possessives_are_kept(rename):
    first, last, loud, quiet, owner = rename("[1 P:Ann_Rudd ] [1 P:RUDD ] [1 P:rudd ] [1 P:Rudd's ]")
    assert first.istitle()
    assert last[0].isupper() and last != "Rudd"
    assert (loud, quiet, owner) == (last.upper(), last.lower(), f"{last}'s")


@pytest.mark.parametrize("seed", range(4))
def test_new_names_fit_the_words_that_stay(rename, seed):
    words = rename("[1 P:Tom_Owens ] sold an [1 P:Owens ] print at [1 P:Owens ' ] price", seed=seed)
    assert words[1] != "Owens" and words[1][0] in "AEIOU" and words[1].endswith("s")


@pytest.mark.parametrize("short", ["P:T._Q._R.", "P:TQR", "TQR", "Mr. T. R."])
def test_initials_still_stand_for_the_new_name(rename, short):
    first, middle, last, *rest = rename(f"[1 P:Tom_Quincy_Rudd ] [1 {short} ]")
    assert first != "Tom" and last != "Rudd"
    assert (first[0], middle, last[0]) == ("T", "Quincy", "R")
    assert rest == short.removeprefix("P:").replace("_", " ").split()


def test_a_family_takes_the_plural_of_its_new_surname(rename):
    _, family, _, _, surname = rename("[1 the P:Rudds ] raised [2 P:Ann_Rudd ]")
    assert surname != "Rudd" and family in (f"{surname}s", f"{surname}es")


def test_only_the_wide_scope_renames_speakers(document, train):
    speakers = ("Ann_McRae", "AnnMcRae", "ann mcrae", "Speaker#1", None)
    text = document("[1 P:Ann_McRae ] said so .", speakers=speakers)
    assert rename_documents([text], train).documents[0].speakers == speakers
    renamed = rename_documents([text], train, scope="all").documents[0]
    first, last = renamed.words[:2]
    assert renamed.speakers == (f"{first}_{last}", first + last, f"{first} {last}".lower(), "Speaker#1", None)
