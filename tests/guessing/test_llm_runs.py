"""Faults, interrupts and secrets."""

import signal
import socket
import sys
import time
from threading import Barrier, main_thread

import pytest
from chat_server import ChatServer, Response, failure

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.core.items import Passage
from dreamlabel.core.tasks import get_task
from dreamlabel.guessing.llm import Brief, LanguageModel, Request

BRIEF = Brief(get_task("classify"), {"yes": None, "no": None})
YES = {"label": "yes"}
KEY = "sk-made-up-Zq81xT40pLm7"


@pytest.fixture(autouse=True)
def no_key(monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)


def requests(count):
    return (Request(index, Passage(str(index))) for index in range(count))


def run(url, count=1, at_once=4, **options):
    return list(LanguageModel("small", url, **options).replies(BRIEF, requests(count), at_once))


def fault(url, **options):
    with pytest.raises(DreamlabelError) as caught:
        run(url, **options)
    assert caught.value.__context__ is None
    return str(caught.value)


def test_so_many_requests_fly_at_once_and_no_more():
    together = Barrier(3, timeout=10)
    with ChatServer(lambda _: (together.wait(), YES)[1]) as server:
        assert sorted(reply.key for reply in run(server.url, 9, at_once=3)) == list(range(9))
    assert (server.most_at_once, len(server.asked)) == (3, 9)


def test_a_passing_rate_limit_or_failure_is_waited_out():
    script = iter([failure(429), failure(503), YES])
    with ChatServer(lambda _: next(script)) as server:
        assert run(server.url)[0].value == "yes"


def test_an_option_that_the_model_does_not_take_is_left_out_from_then_on():
    refusal = failure(400, "Unsupported value.", "unsupported_value", "temperature")
    with ChatServer(lambda asked: refusal if "temperature" in asked.body else YES) as server:
        assert [reply.value for reply in run(server.url, 3, at_once=1)] == ["yes"] * 3
    assert len(server.asked) == 4 and "response_format" in server.asked[-1].body


def test_an_error_that_echoes_one_text_changes_nothing_for_the_others():
    echo = failure(400, "Too long: 'drop response_format'")
    with ChatServer(lambda asked: echo if asked.text == "0" else YES) as server:
        assert [reply.unfit for reply in run(server.url, 2, at_once=1)] == ["too long", None]
    assert "response_format" in server.asked[-1].body


@pytest.mark.parametrize(
    ("response", "message", "tries"),
    [
        (failure(401), "needs a key. Set OPENAI_API_KEY", 1),
        (failure(403), "does not accept the key", 1),
        (failure(404, code="model_not_found"), "has no model 'small'", 1),
        (failure(429, code="insufficient_quota"), "quota is used up", 5),
        (failure(429), "limits the rate", 5),
        (failure(500), "keeps failing", 5),
        (failure(400, "Odd.\x1b[2J\n"), "(HTTP 400). It said: Odd. [2J", 1),
        (Response(200, b"<html>"), "did not reply as a chat API", 1),
        (Response(200, {"error": {"message": "Busy."}}), "It said: Busy.", 1),
    ],
)
def test_a_fault_of_the_run_says_what_to_do(response, message, tries):
    with ChatServer(lambda _: response) as server:
        assert message in fault(server.url, count=5, at_once=1)
    assert len(server.asked) == tries


def test_a_silent_server_times_out():
    with ChatServer(lambda _: (server.closing.wait(), YES)[1]) as server:
        assert "did not reply in time" in fault(server.url, timeout=0.05, retries=0)


def test_no_server():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        assert "cannot reach" in fault(f"http://127.0.0.1:{unheard.getsockname()[1]}/v1", retries=0)


def keys_before(error, script, jobs, on_reply=lambda: None):
    keys = []
    with ChatServer(script) as server, pytest.raises(error):
        for reply in LanguageModel("small", server.url).replies(BRIEF, jobs, at_once=3):
            on_reply()
            keys.append(reply.key)
    return sorted(keys), len(server.asked)


def test_replies_that_were_paid_for_come_before_the_fault():
    together = Barrier(3, timeout=10)

    def script(asked):
        together.wait()
        return failure(401) if asked.text == "0" else (time.sleep(0.3), YES)[1]

    assert keys_before(DreamlabelError, script, requests(50)) == ([1, 2], 3)


def test_replies_come_before_an_error_in_making_requests():
    def jobs():
        yield from requests(2)
        raise OSError

    assert keys_before(OSError, lambda _: YES, jobs()) == ([0, 1], 2)


@pytest.fixture
def interruptible():
    """A process that was started in the background ignores Ctrl-C."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    assert signal.signal(signal.SIGINT, before) is signal.default_int_handler


def test_ctrl_c_while_waiting_loses_no_reply(interruptible):
    together = Barrier(3, lambda: signal.pthread_kill(main_thread().ident, signal.SIGINT), timeout=10)
    assert keys_before(KeyboardInterrupt, lambda _: (together.wait(), YES)[1], requests(50)) == ([0, 1, 2], 3)


@pytest.mark.parametrize(("presses", "kept"), [(1, 3), (2, 1)])
def test_ctrl_c_in_the_callers_loop_loses_no_reply_unless_repeated(interruptible, presses, kept):
    left = iter(range(presses))

    def press():
        if next(left, None) is not None:
            signal.raise_signal(signal.SIGINT)

    assert len(keys_before(KeyboardInterrupt, lambda _: YES, requests(50), press)[0]) == kept


def test_leaving_early_gives_ctrl_c_back(interruptible):
    with ChatServer(lambda _: YES) as server:
        for _ in LanguageModel("small", server.url).replies(BRIEF, requests(50), at_once=1):
            break
    assert len(server.asked) == 1


@pytest.mark.parametrize("echo", [KEY, f"'Bearer {KEY}'", KEY[:-4], f"sk-****{KEY[-4:]}", "x " * 146 + KEY])
def test_the_key_is_sent_and_never_shown(monkeypatch, echo):
    monkeypatch.setenv("OPENAI_API_KEY", KEY + "\n")
    with ChatServer(lambda _: failure(401, echo)) as server:
        message = fault(server.url)
    assert server.asked[0].headers["Authorization"] == f"Bearer {KEY}"
    assert "sk-" not in message and KEY[-4:] not in message


def test_a_broken_key_is_not_shown(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", f"{KEY}\nmore")
    with ChatServer(lambda _: YES) as server:
        assert KEY not in fault(server.url)


def test_credentials_and_a_query_in_the_address_are_sent_and_never_shown():
    with ChatServer(
        lambda asked: failure(401, f"{asked.path} {asked.headers['Authorization']} p@ss")
    ) as server:
        url = server.url.replace("//", "//ana:p%40ss@") + "/?token=t0p"
        assert LanguageModel("small", url).address == server.url and not server.asked
        message = fault(url)
    assert server.asked[0].path == "/v1/chat/completions?token=t0p"
    assert server.asked[0].headers["Authorization"] == "Basic YW5hOnBAc3M="
    assert not any(secret in message for secret in ("p@ss", "t0p", "YW5h"))


@pytest.mark.parametrize(
    "url",
    [
        "",
        "127.0.0.1:80",
        "ftp://a:secret@127.0.0.1",
        "http://a:1/secret@127.0.0.1",
        "http://127.0.0.1:secret",
    ],
)
def test_a_broken_address_is_refused_and_not_shown(url):
    with pytest.raises(DreamlabelError, match="must look like") as caught:
        LanguageModel("small", url)
    assert "secret" not in str(caught.value)


def test_the_address_may_come_from_the_environment(monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:8080/v1/")
    assert LanguageModel("small").address == "http://127.0.0.1:8080/v1"


def test_texts_follow_no_redirect_and_no_proxy_away_from_a_local_server(monkeypatch):
    with ChatServer(lambda _: YES) as other:
        monkeypatch.setenv("http_proxy", other.url.removesuffix("/v1"))
        monkeypatch.setenv("no_proxy", "")
        with ChatServer(lambda _: Response(307, b"", {"Location": other.url})) as server:
            assert "redirects" in fault(server.url)
    assert not other.asked


def test_without_the_client_the_message_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "openai", None)
    with pytest.raises(DreamlabelError, match=r"pip install 'dreamlabel\[llm\]'"):
        LanguageModel("small", "http://127.0.0.1:8080/v1")
