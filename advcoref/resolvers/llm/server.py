"""Requests to the user's server. Waits out rate limits, and tells a bad request from a bad server."""

import os
import re
import threading
from collections.abc import Mapping
from typing import Any

import openai
from tenacity import RetryCallState, Retrying, wait_exponential, wait_random

from ..isolation import Crash, Unusable, timed_out

DEFAULT_TIMEOUT = 600.0  # seconds
ATTEMPTS, ATTEMPTS_WHEN_LIMITED = 3, 10
FIRST_WAIT, LONGEST_WAIT = 1.0, 120.0  # seconds
ERRORS_IN_A_ROW = 10  # timeouts and server errors, after which the server counts as down
BAD_REQUESTS = (400, 413, 422)  # statuses that one text can cause, as by being too long
TRANSPORT_HEADERS = ("host", "content-length", "content-type", "accept-encoding")
SHORTEST_SECRET = 8  # local servers take any key, and hiding one such as "x" would garble replies


class Server:
    """Safe to use from several threads.

    Args:
        url: the address that ends in /v1.
        key_variable, headers_variable: the environment variables with the key, and with any further headers.
        options: the model's name and its sampling settings.
        needs_temperature: whether the user chose it. If not, it is left out for a model that refuses it.
    """

    def __init__(
        self,
        url: str,
        key_variable: str,
        headers_variable: str | None,
        options: Mapping[str, Any],
        *,
        needs_temperature: bool,
    ):
        self.url, self._key_variable, self._options = url, key_variable, dict(options)
        self._needs_temperature = needs_temperature
        self._key = os.environ.get(key_variable, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise Unusable(f"${key_variable} holds characters that no key has. Set it again.")
        further = _read_headers(headers_variable) if headers_variable else {}
        self._secrets = [text for text in (self._key, *further.values()) if len(text) >= SHORTEST_SECRET]
        authorization = f"Bearer {self._key or 'none'}"
        self._headers = {"authorization": authorization, "user-agent": "advcoref", **further}
        self._client = openai.OpenAI(
            base_url=url,
            api_key="none",  # with no key at all, the client would read $OPENAI_API_KEY
            max_retries=0,  # it would also repeat a request that timed out
            http_client=openai.DefaultHttpxClient(
                follow_redirects=False,  # texts go to no other server
                event_hooks={"request": [self._set_headers]},
            ),
        )
        self._stopping = threading.Event()
        self._fault: Unusable | None = None
        self._errors_in_a_row = 0

    def complete(self, prompt: str, timeout: float | None) -> str:
        """The whole reply. Raises Crash if this request failed, and Unusable if any other would too."""
        seconds = timeout or DEFAULT_TIMEOUT
        retrying = Retrying(retry=_is_worth_retrying, wait=_wait, sleep=self._sleep, reraise=True)
        try:
            choice = retrying(self._request, prompt, seconds).choices[0]
            text, refusal = (
                self._hide_secrets(part or "") for part in (choice.message.content, choice.message.refusal)
            )
        except openai.APIError as error:
            raise self._explain(error, seconds) from None
        except (ValueError, AttributeError, LookupError, TypeError):
            raise self._server_error("got an answer that is no chat completion.") from None
        self._errors_in_a_row = 0
        if refusal:
            raise Crash(f"refused the text: {refusal[:200]!r}.")
        if choice.finish_reason == "content_filter":
            raise Crash("was stopped by the server's content filter.")
        if choice.finish_reason == "length":
            raise Crash(
                "was cut off at the limit on tokens. Raise max_tokens= or the server's context, "
                "or lower chunk_words=."
            )
        return text

    def stop(self) -> None:
        """Send no more requests. Those under way may finish."""
        self._stopping.set()

    def close(self) -> None:
        self._client.close()

    def _request(self, prompt: str, seconds: float) -> Any:
        if self._stopping.is_set():
            raise self._fault or Unusable("The resolver is closed.")
        messages: list[Any] = [{"role": "user", "content": prompt}]
        options = self._options
        try:
            return self._client.chat.completions.create(messages=messages, timeout=seconds, **options)
        except openai.BadRequestError as error:  # reasoning models refuse two of the usual options
            options = dict(options)
            if "max_tokens" in options and "max_completion_tokens" in error.message:
                options["max_completion_tokens"] = options.pop("max_tokens")
            elif "temperature" in options and "temperature" in error.message and not self._needs_temperature:
                del options["temperature"]
            else:
                raise
        self._options = options
        return self._request(prompt, seconds)

    def _set_headers(self, request: Any) -> None:
        """The client adds headers from $OPENAI_CUSTOM_HEADERS and the like, meant for another server."""
        for name in set(request.headers).difference(TRANSPORT_HEADERS):
            del request.headers[name]
        request.headers.update({"host": request.url.netloc.decode(), **self._headers})

    def _sleep(self, seconds: float) -> None:
        self._stopping.wait(seconds)

    def _explain(self, error: openai.APIError, seconds: float) -> Crash | Unusable:
        if isinstance(error, openai.APITimeoutError):
            return self._server_error(str(timed_out(seconds)))
        if not isinstance(error, openai.APIStatusError):
            cause = self._hide_secrets(str(error.__cause__ or error))
            return self._give_up(f"cannot be reached: {cause}. Check url=, and that the server is running.")
        status = error.status_code
        if status in (401, 403):  # the message may quote a part of the key
            state = "Check the key in" if self._key else "Put a key in"
            return self._give_up(f"refused access (HTTP {status}). {state} ${self._key_variable}.")
        said = f"HTTP {status}: {' '.join(self._hide_secrets(error.response.text).split())[:300]}"
        if status in BAD_REQUESTS:
            return Crash(f"was refused with {said}")
        if status >= 500 or status == 408:
            return self._server_error(f"got {said}")
        if _is_out_of_quota(error):
            return self._give_up(f"has no quota left for this key. It gave {said}")
        if status == 429:
            return self._give_up(f"keeps limiting requests. Lower jobs=, or try later. It gave {said}")
        return self._give_up(f"gave {said} Check the model's name, and url=, which mostly ends in /v1.")

    def _server_error(self, cause: str) -> Crash | Unusable:
        self._errors_in_a_row += 1
        if self._errors_in_a_row < ERRORS_IN_A_ROW:
            return Crash(cause)
        return self._give_up(f"failed {ERRORS_IN_A_ROW} requests in a row. The last one {cause}")

    def _give_up(self, reason: str) -> Unusable:
        self._fault = self._fault or Unusable(f"The server at {self.url} {reason}")
        self.stop()
        return self._fault

    def _hide_secrets(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "***")
        return text


def _read_headers(variable: str) -> dict[str, str]:
    lines = filter(None, map(str.strip, os.environ.get(variable, "").splitlines()))
    headers = [re.fullmatch(r"([\w-]+) *: *([ -~]*)", line, re.ASCII) for line in lines]
    if not headers or None in headers:
        raise Unusable(f"${variable} must hold a `Name: value` on each line, in ASCII.")
    return {header[1].lower(): header[2] for header in headers if header}


def _is_out_of_quota(error: openai.APIError) -> bool:
    return "insufficient_quota" in (error.code, error.type)


def _is_worth_retrying(state: RetryCallState) -> bool:
    error = state.outcome and state.outcome.exception()
    if isinstance(error, openai.RateLimitError):
        return not _is_out_of_quota(error) and state.attempt_number < ATTEMPTS_WHEN_LIMITED
    is_passing = isinstance(error, openai.InternalServerError | openai.APIConnectionError)
    return is_passing and not isinstance(error, openai.APITimeoutError) and state.attempt_number < ATTEMPTS


def _wait(state: RetryCallState) -> float:
    """Twice as long each time, and at least what the server's Retry-After asks for."""
    error = state.outcome and state.outcome.exception()
    asked = error.response.headers.get("retry-after", "") if isinstance(error, openai.APIStatusError) else ""
    backoff = (wait_exponential(FIRST_WAIT) + wait_random(0, FIRST_WAIT))(state)
    return min(max(backoff, float(asked) if asked.replace(".", "", 1).isdecimal() else 0), LONGEST_WAIT)
