import pytest
from marked import predict

from advcoref import AdvcorefError

CHAT = [
    {"role": "system", "content": "You help."},
    {"role": "user", "content": [{"type": "text", "text": "I ask:\n```\nx"}, {"type": "image_url"}]},
    {"role": "assistant", "content": None, "tool_calls": []},
    {"role": "assistant", "content": "**You** did."},
]


def test_chat_messages_are_turns_each_with_its_own_markup(model):
    prediction = model.predict(turns=CHAT)
    assert prediction.document.words == ("You", "help", ".", "I", "ask", ":", "You", "did", ".")
    assert prediction.document.speakers == (None,) * 3 + ("User",) * 3 + ("Assistant",) * 3
    parts = prediction.resolved(first_person=True, min_probability=1).parts
    assert parts == ("You help.", "User asks:\n```\nx", "", "**User** did.")
    assert model.predict(CHAT) == prediction == model.predict([CHAT])[0]


def test_a_question_can_stand_alone():
    prediction = predict(
        [("User", "Who was [Ada Lovelace]1?"), ("Assistant", "A poet."), ("User", "Did [she]1 die?")]
    )
    assert prediction.resolved().parts[-1] == "Did Ada Lovelace die?"


def test_a_context_lends_its_names_and_is_not_returned():
    prediction = predict("[She]1 met [Bo]2, and [he]2 sat.", context="[Cy]3 met [Ann]1. [He]3 left.")
    assert prediction.text == "She met Bo, and he sat."
    assert [[(m.start, m.words.start, m.antecedent) for m in chain] for chain in prediction.clusters] == [
        [(0, 0, None)],
        [(8, 2, None), (16, 5, 0)],
    ]
    assert prediction.document.clusters == (((0, 0),), ((2, 2), (5, 5)))
    assert [prediction.text[start:end] for start, end in prediction.offsets] == list(
        prediction.document.words
    )
    assert [(entity.name, entity.mentions) for entity in prediction.entities()] == [("Ann", 1), ("Bo", 2)]
    resolved = prediction.resolved()
    assert (resolved.text, resolved.edits[0][:4]) == ("Ann met Bo, and Bo sat.", (0, 3, 0, 3))


def test_the_model_reads_the_context(model):
    earlier, text = "The old man came in.", "He said that he left."
    whole = model.predict(f"{earlier}\n\n{text}", threshold=-99).resolved_text(min_probability=0)
    first, second, empty = model.predict([text, text, ""], context=[earlier, None, earlier], threshold=-99)
    assert whole.endswith(f"\n\n{first.resolved_text(min_probability=0)}")
    assert first.clusters != second.clusters
    assert second.strings == model.predict(text, threshold=-99).strings
    assert (empty.clusters, empty.document.words, empty.resolved_text()) == ((), (), "")


@pytest.mark.parametrize(
    ("chunks", "parts"),
    [
        ([(0, 9), (10, 18), (19, 27)], ("Anna sat.", "Anna ran.", "Anna ran.")),
        (["Anna sat.", "She ran.", "She ran."], ("Anna sat.", "Anna ran.", "Anna ran.")),
        (["Anna sat. She", "She ran. She ran."], ("Anna sat. Anna", "Anna ran. Anna ran.")),
        ([(0, 11), (11, 27)], ("Anna sat. Anna", " ran. Anna ran.")),
    ],
)
def test_the_resolved_text_is_cut_at_the_caller_s_chunks(chunks, parts):
    prediction = predict("[Anna]1 sat. [She]1 ran. [She]1 ran.", chunks=chunks)
    assert prediction.resolved().parts == parts


def test_chunks_alone_are_one_document(model):
    chunks = ["The man came.", "He said that he left."]
    resolved = model.predict(chunks=chunks, threshold=-99).resolved(min_probability=0)
    assert "\n\n".join(resolved.parts) == model.predict("\n\n".join(chunks), threshold=-99).resolved_text(
        min_probability=0
    )
    assert len(resolved.parts) == 2


NAMES = {"Lena Ortiz": ["Ortiz", "Lena"], "Acme": "the Supplier", "Ann": []}


def test_aliases_join_one_chain_that_takes_the_user_s_name():
    prediction = predict("[Dr. Ortiz]1 came. [She]1 sat. We met Lena and [[Ortiz's]2 dog]3.", names=NAMES)
    assert prediction.strings == [["Dr. Ortiz", "She", "Lena", "Ortiz's"]]
    assert prediction.entities()[0].name == "Lena Ortiz"
    assert prediction.resolved_text() == "Dr. Ortiz came. Lena Ortiz sat. We met Lena and Ortiz's dog."
    assert prediction.resolved_text(noun_phrases=True).endswith("met Lena Ortiz and Lena Ortiz's dog.")


def test_two_known_entities_never_share_a_chain():
    prediction = predict("[Ortiz]1 paid [the Supplier]1. [It]1 grew.", names=NAMES)
    assert prediction.resolved_text() == "Ortiz paid the Supplier. Acme grew."


def test_part_of_a_longer_name_or_an_alias_of_two_is_left_to_the_model():
    assert predict("Ann saw Ann Arbor, Tom Ortiz and Lena.", names=NAMES).strings == []
    assert predict("Al Lee met Lee.", names={"Al Lee": ["Lee"], "Bo Lee": ["Lee"]}).strings == []


def test_a_speaker_can_be_an_alias():
    prediction = predict([("Lena", "I left."), ("Bo", "Ortiz did.")], names=NAMES)
    assert prediction.strings == [["I", "Ortiz"]]
    assert prediction.resolved(first_person=True).parts[0] == "Lena Ortiz left."


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ({"text": "a b", "chunks": ["c"]}, "'c'"),
        ({"text": "a b", "chunks": [(0, 9)]}, "9"),
        ({"chunks": [(0, 1)]}, "chunks"),
        ({"text": "a", "context": 3}, "context"),
        ({"text": ["a", "b"], "context": "cd"}, "context"),
        ({"words": ["a"], "context": "b"}, "context"),
        ({"text": "a", "context": "b", "mentions": []}, "context"),
        ({"text": "a", "names": "Ann"}, "names"),
        ({"text": "a", "names": {"Ann": [3]}}, "3"),
        ({"text": "a", "names": {"Ann": ["\u200b"]}}, "Ann"),
        ({"text": "a", "markup": "md"}, "markdown"),
    ],
)
def test_a_mistake_is_named(model, arguments, named):
    with pytest.raises(AdvcorefError, match=named):
        model.predict(**arguments)
