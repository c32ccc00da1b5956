import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from marked import predict


def test_i_and_you_follow_the_speakers_whatever_the_model_says():
    prediction = predict(
        [("Ann", "[I]1 lost [my]1 key. Did [you]1 take it, [Bob]2?"), ("Bob", "[I]1 saw your key.")]
    )
    assert prediction.strings == [["I", "my", "your"], ["you", "Bob", "I"]]


def test_a_quotation_is_left_to_the_model():
    prediction = predict([("Ann", '[I]1 met [Cy]2, who said "[I]2 won".'), ("Bob", '"I lost. I left."')])
    assert prediction.strings == [["Cy", "I"], ["I", "I"]]


def test_among_three_you_is_never_the_speaker():
    prediction = predict([("Al", "[I]1 saw [you]1."), ("Bo", "Did [you]1?"), ("Cy", "No.")])
    assert [[mention.start for mention in cluster] for cluster in prediction.clusters] == [[6, 16]]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(
    st.lists(
        st.tuples(st.sampled_from("XYZ"), st.sampled_from(["I", "you", "she"]), st.integers(1, 2)), max_size=8
    )
)
def test_two_speakers_i_never_share_a_chain(turns):
    prediction = predict([(speaker, f"[{word}]{chain} ran.") for speaker, word, chain in turns])
    for cluster in prediction.clusters:
        assert len({prediction.document.speakers[m.words.start] for m in cluster if m.text == "I"}) <= 1


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("I am late, and I'm sorry.", "Ann is late, and Ann is sorry."),
        ("I really think my key is yours.", "Ann really thinks Ann's key is Bob's."),
        ("Do you want it? Aren't you cold?", "Does Bob want it? Isn't Bob cold?"),
        ("I don't worry, and I've paid you.", "Ann doesn't worry, and Ann has paid Bob."),
        ("Can you help me? I paid, so I let you go.", "Can Bob help Ann? Ann paid, so Ann lets Bob go."),
        ("Tom and I are late.", "Tom and Ann are late."),
        ("It was, you know, the mine from World War I.", "It was, you know, the mine from World War I."),
    ],
)
def test_first_and_second_person_are_replaced_on_request(said, expected, monkeypatch):
    monkeypatch.setattr("advcoref.text.tags.load_pipeline", lambda language: None)
    prediction = predict([("Ann", said), ("Bob", "No.")])
    assert prediction.resolved_text(first_person=True) == f"{expected}\n\nNo."
    assert prediction.resolved_text() == prediction.text
