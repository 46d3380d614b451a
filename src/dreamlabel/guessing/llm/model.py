"""Requests to a chat server, through the official client."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.guessing.llm import faults
from dreamlabel.guessing.llm.flight import in_flight
from dreamlabel.guessing.llm.prompt import Prompt
from dreamlabel.guessing.llm.records import Brief, Reply, Request, Unfit
from dreamlabel.guessing.llm.server import Server

# A reply that runs on is paid for, so it has a limit. That counts a model's hidden reasoning too.
REPLY_TOKENS = 2000
REPLY_TOKENS_A_WORD = 20
_CONNECT_SECONDS = 5.0


class LanguageModel:
    """A model on a server. Making one sends nothing.

    Without `base_url`, the address is OPENAI_BASE_URL, or else OpenAI's. `timeout` is in seconds a try.
    """

    def __init__(
        self, name: str, base_url: str | None = None, *, timeout: float = 180, retries: int = 4
    ) -> None:
        if not isinstance(name, str) or not name.strip() or not name.isprintable():
            raise DreamlabelError(
                f"a language model needs the name that its server uses, not {shorten(name)}."
            )
        _openai()
        self.name = name
        self._server = Server(base_url)
        self.address = self._server.address
        self._timeout, self._retries = timeout, retries
        self._refused_options: set[str] = set()

    def replies(self, brief: Brief, requests: Iterable[Request], at_once: int = 4) -> Iterator[Reply]:
        """A reply to each request, as they come. A request is drawn only when it can be sent.

        A fault of the whole run, or Ctrl-C, is raised after the replies that were on their way.
        """
        if at_once < 1:
            raise DreamlabelError(f"at least one request must be sent at a time, not {at_once}.")
        prompt = Prompt(brief)
        with self._client() as client:
            yield from in_flight(partial(self._ask, client, prompt), requests, at_once)

    def _client(self) -> Any:
        openai, server = _openai(), self._server
        return openai.OpenAI(
            api_key=server.key or "none",  # the client insists on one
            base_url=server.url,
            default_headers=server.headers,
            default_query=server.query,
            timeout=openai.Timeout(self._timeout, connect=_CONNECT_SECONDS),
            max_retries=self._retries,
            # A redirect, or a proxy for a local server, would take texts where the user did not send them.
            http_client=openai.DefaultHttpxClient(follow_redirects=False, trust_env=not server.is_local),
        )

    def _ask(self, client: Any, prompt: Prompt, request: Request) -> Reply:
        tokens = 0, 0
        try:
            completion = self._send(client, prompt, request)
            tokens = _tokens(completion, "prompt_tokens"), _tokens(completion, "completion_tokens")
            return Reply(request.key, prompt.read(self._content(completion), request.passage), None, *tokens)
        except Unfit as cause:
            return Reply(request.key, None, str(cause), *tokens)

    def _send(self, client: Any, prompt: Prompt, request: Request) -> Any:
        openai, server = _openai(), self._server
        # The raw reply, since the client passes on whatever a server sends without checking its form.
        create = client.chat.completions.with_raw_response.create
        schema = {"name": "answer", "strict": True, "schema": prompt.schema}
        wanted = {  # the least needed first
            "temperature": 0,
            "store": False,  # or else the account's setting may keep the texts in its logs
            "max_completion_tokens": REPLY_TOKENS + REPLY_TOKENS_A_WORD * len(request.passage.words),
            "response_format": {"type": "json_schema", "json_schema": schema},
        }
        options = {name: value for name, value in wanted.items() if name not in self._refused_options}
        while True:
            try:
                response = create(model=self.name, messages=prompt.messages(request), **options).http_response
            except openai.APIStatusError as error:
                # Reasoning models take no temperature, for one. A request that is turned down is free.
                if refused := faults.refused_option(error.status_code, error.body, options):
                    del options[refused]
                    continue
                if cause := faults.cause_in_text(error.status_code, error.body):
                    raise Unfit(cause) from None
                message = faults.explain(error.status_code, error.body, server, self.name)
            except openai.APITimeoutError:
                message = f"{self.address} did not reply in time. Check the server, then run this again."
            except openai.APIConnectionError as error:
                reason = server.quote(str(error.__cause__ or error))
                message = (
                    f"cannot reach {self.address} ({reason}). Check the address, and that the server runs."
                )
            else:
                # Only now is it sure: an error may name an option because it echoes the text.
                self._refused_options.update(wanted.keys() - options.keys())
                try:
                    return response.json()
                except (ValueError, RecursionError):
                    return response.text
            # Out here, the error has no link to the client's, which may hold the key.
            raise DreamlabelError(message)

    def _content(self, completion: Any) -> str:
        match completion:
            case {"choices": [{"finish_reason": "length"}, *_]}:
                raise Unfit("cut off")
            case {"choices": [{"finish_reason": "content_filter"}, *_]}:
                raise Unfit("refused")
            case {"choices": [{"message": dict(message)}, *_]}:
                if message.get("refusal"):
                    raise Unfit("refused")
                if not isinstance(content := message.get("content"), str) or not content.strip():
                    raise Unfit("empty")
                return content
        raise DreamlabelError(
            f"{self.address} did not reply as a chat API does. Check the address: most end in /v1."
            + faults.its_words(completion, self._server)
        )


def _tokens(completion: Any, kind: str) -> int:
    """0 if the server does not say."""
    match completion:
        case {"usage": dict(usage)} if isinstance(usage.get(kind), int):
            return max(usage[kind], 0)
    return 0


def _openai() -> Any:
    try:
        import openai
    except ImportError:
        raise DreamlabelError(
            "a language model needs the openai package: pip install 'dreamlabel[llm]'."
        ) from None
    return openai
