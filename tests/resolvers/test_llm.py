"""`llm:` against a mock server on loopback. It links equal capitalised words, unless it is told to fail."""

import json
import os
import re
import shutil
import socket
import threading
import time
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from advcoref import AdvcorefError, Document, Span
from advcoref.data.corpus import open_corpus
from advcoref.resolvers import open_resolver
from advcoref.resolvers.llm.replies import Replies
from advcoref.testing import check_resolver

FIXTURES = Path(__file__).parents[1] / "fixtures"
KEY = "sk-a-secret-of-some-length"
LINK = ((Span(0, 0), Span(2, 2)),)
TESTS = ["--data=starter", "--no-challenges", "--perturbation=typos", "--perturbation=no-speakers"]


def annotate(prompt):
    text = prompt.rpartition("The text:\n")[2]
    if "](#)" in text:
        return re.sub(
            r"(\w*)(\W*?)\]\(#\)", lambda mark: f"{mark[1]}{mark[2]}](#{mark[1].lower() or 0})", text
        )
    return re.sub(r"\b[A-Z]\w+", r"[\g<0>](#\g<0>)", text)


def completion(text, finish_reason="stop", **message):
    return 200, {"choices": [{"message": {"content": text, **message}, "finish_reason": finish_reason}]}, {}


def error(status, message="no", code=None, kind=None, **headers):
    return status, {"error": {"message": message, "code": code, "type": kind}}, headers


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        prompt = body["messages"][0]["content"]
        self.server.prompts.append(prompt)
        self.server.last = (self.path, self.headers, body)
        status, answer, headers = self.server.fault(prompt) or completion(annotate(prompt))
        content = (answer if isinstance(answer, str) else json.dumps(answer)).encode()
        self.send_response(status)
        for name, value in {
            "Content-Type": "application/json",
            "Content-Length": len(content),
            **headers,
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch, tmp_path):
    look_up = socket.getaddrinfo

    def guarded(host, *arguments, **options):
        assert host == "127.0.0.1", f"a request went to {host}"
        return look_up(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", guarded)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("ADVCOREF_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("ADVCOREF_LLM_KEY", KEY)
    monkeypatch.setattr("advcoref.resolvers.llm.server.FIRST_WAIT", 0.001)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def server():
    mock = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    mock.prompts, mock.fault, mock.handle_error = [], lambda _: None, lambda *_: None
    mock.url = f"http://127.0.0.1:{mock.server_port}/v1"
    mock.spec = f"llm:tiny,url={mock.url}"
    threading.Thread(target=mock.serve_forever, args=(0.01,), daemon=True).start()
    yield mock
    mock.shutdown()
    mock.server_close()


def texts(*verbs):
    return [Document(str(verb), (("Ann", str(verb), "Ann"),)) for verb in verbs]


def resolve(spec, documents, **options):
    with open_resolver(spec, **options) as resolver:
        return resolver(documents), resolver.failures


def test_it_keeps_the_contract(server):
    check_resolver(server.spec)
    path, headers, body = server.last
    assert (path, headers["Authorization"]) == ("/v1/chat/completions", f"Bearer {KEY}")
    assert (body["model"], body["temperature"]) == ("tiny", 0)


def test_the_client_s_variables_name_no_server_and_no_key(server, monkeypatch):
    monkeypatch.delenv("ADVCOREF_LLM_KEY")
    for name, value in {"BASE_URL": server.url, "API_KEY": KEY, "ORG_ID": KEY, "PROJECT_ID": KEY}.items():
        monkeypatch.setenv(f"OPENAI_{name}", value)
    with pytest.raises(AdvcorefError, match="no default server"):
        open_resolver("llm:tiny")
    resolve(server.spec, texts("saw"))
    assert KEY not in str(server.last[1])
    resolve(f"{server.spec},key_variable=OPENAI_API_KEY", texts("hid"))
    assert server.last[1]["Authorization"] == f"Bearer {KEY}"


def test_the_client_s_headers_go_only_where_the_user_sends_them(server, monkeypatch):
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Gateway: a-gateway-secret\nauthorization: Bearer another")
    resolve(server.spec, texts("saw"))
    headers = server.last[1]
    assert ("X-Gateway" in headers, headers.get_all("Authorization")) == (False, [f"Bearer {KEY}"])
    server.fault = lambda prompt: "fell" in prompt and error(400, "No a-gateway-secret here")
    _, (failure,) = resolve(f"{server.spec},headers_variable=OPENAI_CUSTOM_HEADERS", texts("hid", "fell"))
    assert server.last[1]["X-Gateway"] == "a-gateway-secret" and "secret" not in failure.cause


def test_a_reasoning_model_gets_the_options_that_it_takes(server):
    def refuse(_):
        if "max_tokens" in server.last[2]:
            return error(400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead.")
        return "temperature" in server.last[2] and error(400, "'temperature' does not support 0.")

    server.fault = refuse
    assert resolve(f"{server.spec},max_tokens=99,jobs=1", texts("saw", "hid")) == ([LINK] * 2, [])
    assert (server.last[2]["max_completion_tokens"], len(server.prompts)) == (99, 4)
    with pytest.raises(AdvcorefError, match="temperature"):  # the user's own choice is never dropped
        resolve(f"{server.spec},temperature=0.5", texts("saw"))


@pytest.mark.parametrize(("setting", "temperature"), [("", 0.6), (",temperature=0", 0)])
def test_qwen3_is_not_run_greedily_by_default(server, setting, temperature):
    resolve(server.spec.replace("tiny", "Qwen/Qwen3-8B") + setting, texts("saw"))
    assert server.last[2]["temperature"] == temperature


def test_the_default_chunk_fits_a_small_context_and_an_overflow_fails(server):
    room = 4096 * 4 // 2  # four characters a token, and half for the reply
    server.fault = lambda prompt: completion(annotate(prompt[-room:]))
    long = Document("long", tuple(("Ann", "telephoned", "somebody", f"w{n}") for n in range(400)))
    assert resolve(server.spec, [long])[1] == []
    _, (failure,) = resolve(f"{server.spec},chunk_words=1500", [*texts("saw"), long])
    assert "chunk_words" in failure.cause


def test_chains_are_joined_across_chunks(server):
    document = Document("d", tuple(("Ann", "met", "Bob", f"w{number}") for number in range(12)))
    (clusters,), _ = resolve(f"{server.spec},chunk_words=16", [document])
    assert clusters == tuple(tuple(Span(at, at) for at in range(first, 48, 4)) for first in (0, 2))
    assert len(server.prompts) > 3


def test_replies_are_kept_by_model_settings_prompt_and_text(server):
    def requests(spec, *verbs):
        server.prompts.clear()
        assert resolve(spec, texts(*verbs)) == ([LINK] * len(verbs), [])
        return len(server.prompts)

    Path("mine.txt").write_text("Réponds {so}.\r\nThe text:\r\n{text}\r\n", "utf-16")
    assert [requests(server.spec, "saw"), requests(f"{server.spec},jobs=2", "saw", "hid")] == [1, 1]
    others = [
        server.spec.replace("tiny", "big"),
        f"{server.spec},temperature=1",
        f"{server.spec},prompt=mine.txt",
    ]
    assert [requests(spec, "saw") for spec in others] == [1, 1, 1]
    assert server.prompts == ["Réponds {so}.\nThe text:\nAnn saw Ann"]
    for path in Path("cache/replies").iterdir():
        path.write_bytes(path.read_bytes()[:20])
    assert requests(server.spec, "saw") == 1


@pytest.mark.parametrize("version", [1, 2])
def test_stored_replies_still_open_and_a_newer_format_is_refused(tmp_path, version):
    request = {"model": "tiny", "temperature": 0.0, "url": "http://127.0.0.1:8000/v1"}
    folder = shutil.copytree(FIXTURES / f"replies-{version}", tmp_path / "replies")
    (file,) = folder.iterdir()
    os.utime(file, (0, 0))  # only version 1 goes by the file's time
    text, received = Replies(folder, request).find("Ann saw herself")
    assert (text, received.year) == ("[Ann](#1) saw [herself](#1)", {1: 1970, 2: 2026}[version])
    file.write_text('{"format_version": 3}', "utf-8")
    with pytest.raises(AdvcorefError, match="Upgrade advcoref"):
        Replies(folder, request).find("Ann saw herself")


@pytest.mark.parametrize(("reply", "is_cut_off"), [("Sorry.", False), ("[Ann](#1) saw Ann", True)])
def test_a_failed_reply_of_format_1_is_asked_for_again(server, reply, is_cut_off):
    resolve(server.spec, texts("saw"))
    (file,) = Path("cache/replies").iterdir()
    file.write_text(json.dumps({"format_version": 1, "reply": reply, "is_cut_off": is_cut_off}), "utf-8")
    assert resolve(server.spec, texts("saw")) == ([LINK], [])


def test_fresh_asks_once_more_and_a_failure_costs_no_stored_reply(server):
    resolve(server.spec, texts("saw", "fell"))
    server.fault = lambda prompt: "fell" in prompt and completion("Sorry.")
    with open_resolver(f"{server.spec},fresh=true") as resolver:
        assert resolver(texts("saw", "fell")) + resolver(texts("saw")) == [LINK, (), LINK]
    assert resolve(server.spec, texts("saw", "fell")) == ([LINK] * 2, [])
    assert len(server.prompts) == 4


def test_requests_run_side_by_side_up_to_the_limit(server):
    together, running, most = threading.Barrier(3, timeout=30), [], []

    def meet(prompt):
        running.append(prompt)
        most.append(len(running))
        together.wait()
        running.remove(prompt)

    server.fault = meet
    assert resolve(f"{server.spec},jobs=3", texts(*range(9))) == ([LINK] * 9, [])
    assert max(most) == 3


def test_a_rate_limit_is_waited_out(server):
    faults = [error(429)] * 4 + [error(429, **{"Retry-After": "0.3"})]
    server.fault, times = lambda _: times.append(time.monotonic()) or (faults.pop(0) if faults else None), []
    assert resolve(server.spec, texts("saw")) == ([LINK], [])
    assert len(times) == 6 and times[-1] - times[-2] >= 0.3


@pytest.mark.parametrize(
    ("fault", "requests", "cause"),
    [
        (lambda: error(400, "context too long"), 1, "context too long"),
        (lambda: error(500, "out of memory"), 3, "out of memory"),
        (lambda: (200, "<html>", {}), 1, "no chat completion"),
        (lambda: (200, {"choices": []}, {}), 1, "no chat completion"),
        (lambda: completion("[Ann](#1) fell", "length"), 1, "cut off"),
        (lambda: completion("[Ann](#1) fell [Ann](#1)", "content_filter"), 1, "filter"),
        (lambda: completion("[Ann](#1) fell [Ann](#1)", refusal="Not this one."), 1, "Not this one."),
        (lambda: completion("[Ann](#1)"), 1, "did not repeat"),
        (lambda: completion(None), 1, "did not repeat"),
        (lambda: time.sleep(2), 1, "timed out after 1 s"),
    ],
)
def test_a_bad_request_costs_one_document(server, fault, requests, cause):
    server.fault = lambda prompt: "fell" in prompt and fault()
    answers, (failure,) = resolve(server.spec, texts("saw", "fell", "hid"), timeout=1)
    assert (answers, len(server.prompts)) == ([LINK, (), LINK], 2 + requests)
    assert failure.doc_key == "fell" and cause in failure.cause
    server.fault = lambda _: None
    assert resolve(server.spec, texts("saw", "fell", "hid")) == ([LINK] * 3, [])
    assert len(server.prompts) == 3 + requests  # only the usable replies were stored


@pytest.mark.parametrize(
    ("fault", "most", "message"),
    [
        (error(401, f"Wrong key {KEY[:12]}"), 4, r"Check the key in \$ADVCOREF_LLM_KEY"),
        (error(404, f"No model for {KEY}"), 4, "Check the model's name"),
        (error(307, Location="/elsewhere"), 4, "HTTP 307"),
        (error(429, code="insufficient_quota"), 4, "insufficient_quota"),
        (error(429, kind="insufficient_quota"), 4, "no quota"),
        (error(429), 40, "keeps limiting"),
        (error(503), 45, "in a row"),
        (error(400, "Unsupported role"), 15, "Unsupported role"),
        (completion(f"Sorry, {KEY}"), 15, "did not repeat"),
    ],
)
def test_a_server_that_fails_on_everything_is_soon_left_alone(server, fault, most, message):
    server.fault = lambda _: fault
    with pytest.raises(AdvcorefError, match=message) as stopped:
        resolve(server.spec, texts(*range(500)))
    assert len(server.prompts) <= most
    assert KEY[:12] not in str(stopped.value) + "".join(
        path.read_text("utf-8") for path in Path().rglob("*.json")
    )


@pytest.mark.parametrize("is_down", [True, False], ids=["down", "erring"])
def test_a_server_that_dies_is_noticed_although_earlier_replies_are_kept(server, is_down):
    with open_resolver(server.spec) as resolver:
        resolver(texts("saw"))
        server.fault = (lambda _: 1 / 0) if is_down else (lambda _: error(502))  # it drops the connection
        with pytest.raises(AdvcorefError, match="cannot be reached" if is_down else "10 requests in a row"):
            resolver(texts(*range(500)))
    assert len(server.prompts) < 50


def test_a_dry_run_counts_what_the_call_then_sends(server, cli):
    def dry_run():
        return cli("stress", f"it={server.spec}", "rules", *TESTS, "--dry-run", "--out=card", "--json").json[
            "it"
        ]

    cost = dry_run()
    assert not server.prompts and not Path("card").exists()
    assert cli("stress", f"it={server.spec}", *TESTS, "--out=card").status == 0
    assert cost["requests"] == len(server.prompts) > 10
    assert cost["input_tokens"] == pytest.approx(len("".join(server.prompts)) / 4, rel=0.1)
    assert dry_run() == {
        "requests": 0,
        "kept_replies": cost["requests"],
        "input_tokens": 0,
        "output_tokens": 0,
    }
    assert not any(KEY.encode() in path.read_bytes() for path in Path().rglob("*") if path.is_file())


def test_the_scorecard_shows_reused_replies_and_their_age(server, cli, edit_json):
    def stress(*flags):
        server.prompts.clear()
        outcome = cli("stress", f"it={server.spec}", *TESTS, "--out=card", *flags)
        card = json.loads(Path("card/scorecard.json").read_bytes())["resolvers"]["it"]
        return len(server.prompts), card.get("replies"), outcome.stdout

    requests, replies, _ = stress()
    assert replies is None
    old, lost, *_ = Path("cache/replies").iterdir()
    edit_json(old, lambda stored: stored.update(received=(datetime.now(UTC) - timedelta(40)).isoformat()))
    lost.unlink()
    for flags, new in ((), 1), (["--resume"], 0):
        sent, replies, shown = stress(*flags)
        assert (sent, replies["new"], replies["reused"]) == (new, new, requests - new)
        assert replies["newest_age"] < 600 and replies["oldest_age"] == pytest.approx(40 * 86_400, abs=600)
        assert f"{requests - new} of {requests}" in shown and "40 days" in shown
    assert stress("--fresh")[:2] == (requests, None)


def test_evaluate_says_when_it_reuses_replies(server, cli):
    first, second = (cli("evaluate", server.spec, "--data=starter").stderr for _ in range(2))
    assert ("10 of 10" in first, "10 of 10" in second) == (False, True)


@pytest.mark.parametrize("flags", [[], ["--resume"]])
def test_a_gate_asks_the_model_that_is_there_now(server, cli, flags):
    gate = ("stress", server.spec, *TESTS, "--out=card", "--max-drop=99", *flags)
    assert cli(*gate).status == 0
    server.fault = lambda prompt: completion(prompt.rpartition("The text:\n")[2])  # it now links nothing
    assert cli(*gate).status == 1


def test_marked_mentions_are_labelled_and_show_no_link(server, cli):
    specs = [f"{source}={server.spec},mentions={source}" for source in ("gold", "rules")]
    cards = cli("stress", *specs, *TESTS, "--search", "--budget=12", "--json").json["resolvers"]
    assert [card["note"] for card in cards.values()] == ["gold mentions", "mentions from rules"]
    assert cards["gold"]["clean_score"]["value"] > cards["rules"]["clean_score"]["value"] > 10
    shown = [prompt.rpartition("The text:\n")[2] for prompt in server.prompts]
    assert all("](#)" in text and not re.search(r"\(#\w", text) for text in shown)
    document = open_corpus("starter").documents("test")[0]
    assert len(document.mentions) in [text.count("](#)") for text in shown]
    for arguments in (["stress", specs[0], "--data=starter"], ["evaluate", specs[0], "--data=starter-gap"]):
        assert "give the answer away" in cli(*arguments).stderr


def test_a_document_with_no_mentions_found_for_it_fails(server):
    code = "def resolve(texts): return [[[(0, 0), (2 // ('fell' not in t.words), 2)]] for t in texts]"
    Path("my.py").write_text(code, "utf-8")
    answers, (failure,) = resolve(f"{server.spec},mentions=my.py:resolve", texts("saw", "fell"))
    assert answers == [LINK, ()] and "ZeroDivisionError" in failure.cause


def test_a_failure_is_never_a_clean_score(server, cli):
    first = " ".join(open_corpus("starter").documents("test")[0].sentences[0])
    server.fault = lambda prompt: first in prompt and error(400)
    for command, *options in (
        ["evaluate"],
        ["attack", "--perturbation=typos"],
        ["stress", *TESTS, "--max-drop=99"],
    ):
        outcome = cli(command, server.spec, "--data=starter", *options)
        assert (outcome.status, "HTTP 400" in outcome.stderr) == (2, True)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (f"key={KEY}", "Unknown llm setting 'key'"),
        (f"mentions=gold,key={KEY}", "Unknown llm setting 'key'"),
        (f"mentions=rules:,key={KEY}", "Unknown rules setting 'key'"),
        (f"key_variable={KEY}", "must name an environment variable"),
        (f"url=http://me:{KEY}@127.0.0.1/v1", "no password"),
        (f"url=http://127.0.0.1/v1?key={KEY}", "no password or query"),
        ("url=127.0.0.1:8000", "no default server"),
        ("prompt=plain.txt", "has no {text}"),
        ("prompt=absent.txt", "absent.txt"),
        ("mentions=llm:other", "cannot come from"),
    ],
)
def test_a_wrong_setting_is_refused_without_showing_a_key(server, cli, settings, message):
    Path("plain.txt").write_text("Resolve this.", "utf-8")
    outcome = cli(
        "stress",
        f"{server.spec},{settings}",
        "rules",
        "--data=starter",
        "--no-challenges",
        "--no-perturbations",
    )
    assert (outcome.status, message in outcome.stderr) == (2, True)
    assert KEY not in outcome.stdout + outcome.stderr and not server.prompts


@pytest.mark.skipif(
    "ADVCOREF_TEST_LLM" not in os.environ, reason="set it to MODEL,url=http://127.0.0.1:PORT/v1"
)
def test_a_real_server():
    """SmolLM2-135M-Instruct cannot follow the built-in prompt, but it can follow examples this close."""
    examples = (
        "Input: Bo fed his cat .\nOutput: [Bo](#1) fed [his](#1) cat .\n"
        "Input: Ann sold her car .\nOutput: [Ann](#1) sold [her](#1) car .\n"
    )
    Path("examples.txt").write_text(examples + "Input: {text}\nOutput:", "utf-8")
    spec, document = (
        f"llm:{os.environ['ADVCOREF_TEST_LLM']}",
        Document("d", (("Ann", "lost", "her", "dog", "."),)),
    )
    assert resolve(f"{spec},prompt=examples.txt,max_tokens=40", [document]) == ([LINK], [])
    with pytest.raises(AdvcorefError, match="cut off"):
        resolve(f"{spec},max_tokens=2", [document])
