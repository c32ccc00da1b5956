"""A document that fails is an empty answer and is counted. A resolver that fails on everything is stopped."""

import pytest

from advcoref import AdvcorefError, Document, Span
from advcoref.resolvers import NamedResolver
from advcoref.resolvers.memory import SPOT_CHECKS, RememberingResolver

LINK = ((Span(0, 0), Span(2, 2)),)


def texts(word, count):
    return [Document(f"{word}-{number}", (("Ann", word, "herself"),)) for number in range(count)]


class Fragile:
    """Fails on the word "fell", and on everything once it is dead."""

    def __init__(self):
        self.calls, self.is_dead, self.is_closed = [], False, False

    def __call__(self, documents):
        self.calls.append(documents)
        if self.is_dead or any("fell" in document.words for document in documents):
            raise ValueError("broken")
        return [LINK] * len(documents)

    def close(self):
        self.is_closed = True


@pytest.fixture
def fragile():
    return Fragile()


@pytest.fixture
def resolver(fragile):
    return NamedResolver("mine", fragile, "identity")


def test_a_failure_is_counted_in_every_call_but_asked_in_one_and_never_stored(resolver, fragile, tmp_path):
    documents, remembering = texts("ran", 3) + texts("fell", 1), RememberingResolver(resolver, tmp_path)
    assert remembering(documents) == [LINK, LINK, LINK, ()]
    fragile.calls.clear()
    assert remembering(documents) == [LINK, LINK, LINK, ()]
    assert (fragile.calls, resolver.failures) == ([], [("fell-0", "raised ValueError: broken")] * 2)
    later = RememberingResolver(NamedResolver("mine", fragile, "identity"), tmp_path)
    assert later(documents) == [LINK, LINK, LINK, ()]
    assert (fragile.calls, len(later.resolver.failures)) == ([documents[3:]], 1)


def test_a_whole_test_may_fail_while_the_resolver_still_works(resolver):
    resolver(texts("ran", 1))
    assert resolver(texts("fell", 20)) == [()] * 20
    assert len(resolver.failures) == 20


@pytest.mark.parametrize("answered_before", [0, 3])
def test_a_resolver_that_fails_on_everything_is_stopped_early(resolver, fragile, answered_before):
    resolver(texts("sat", answered_before))
    fragile.is_dead = True
    for _ in range(2):
        with pytest.raises(AdvcorefError, match="ValueError: broken"):
            resolver(texts("ran", 1000))
    assert len(fragile.calls) < 25
    assert fragile.is_closed


def test_a_few_documents_that_all_fail_give_no_score(resolver):
    with pytest.raises(AdvcorefError, match="ValueError: broken"):
        resolver(texts("fell", 2))


def test_answers_from_before_a_stop_are_kept(fragile, tmp_path):
    def dying(documents):
        fragile.is_dead |= documents[0].doc_key == "fell-0"
        return fragile(documents)

    with pytest.raises(AdvcorefError):
        RememberingResolver(NamedResolver("mine", dying, "same"), tmp_path)(
            texts("ran", 8) + texts("fell", 8)
        )
    assert (
        RememberingResolver(NamedResolver("mine", pytest.fail, "same"), tmp_path)(texts("ran", 8))
        == [LINK] * 8
    )


def call(folder, verb, answer=LINK, *, fresh):
    """How many of ten documents were asked about, in one call of a resolver that gives `answer`."""
    asked = []
    resolver = NamedResolver("mine", lambda batch: asked.extend(batch) or [answer] * len(batch), "same")
    assert RememberingResolver(resolver, folder, fresh=fresh)(texts(verb, 10)) == [answer] * 10
    return len(asked)


def test_a_fresh_call_deletes_nothing_and_a_later_one_goes_on_from_both(tmp_path):
    call(tmp_path, "ran", fresh=True)
    first = {path: path.read_bytes() for path in tmp_path.rglob("*.json")}
    assert call(tmp_path, "sat", fresh=True) == 10
    assert first and all(path.read_bytes() == content for path, content in first.items())
    assert [call(tmp_path, verb, fresh=False) for verb in ("sat", "ran", "ran")] == [0, SPOT_CHECKS, 0]


@pytest.mark.parametrize("second_test", ["ran", "sat"])
def test_the_answers_of_a_resolver_that_has_changed_since_are_never_mixed_in(tmp_path, second_test):
    call(tmp_path, "ran", fresh=True), call(tmp_path, "hid", fresh=False)
    call(tmp_path, second_test, (), fresh=True)
    assert call(tmp_path, "hid", (), fresh=False) == 10


def test_a_finished_call_forgets_no_other_call_s_answers(resolver, tmp_path):
    RememberingResolver(resolver, tmp_path)(texts("ran", 2))
    for verbs, is_left in ((["sat"], True), (["sat", "ran"], False)):
        later = RememberingResolver(resolver, tmp_path, fresh=True)
        later([text for verb in verbs for text in texts(verb, 2)])
        later.forget()
        assert any(tmp_path.iterdir()) == is_left
