"""The HTTP client: polite to sites, and quick to give up on one that is not there."""

import logging
import threading
import time
from collections.abc import Mapping
from concurrent.futures import Future
from contextlib import suppress
from http import HTTPStatus
from importlib import metadata
from urllib.parse import urljoin, urlsplit

import requests
import urllib3

from pitchcast.pipeline.sources import limits
from pitchcast.pipeline.sources.sites.download import BadResponseError, NoAnswerError
from pitchcast.pipeline.sources.sites.network_errors import SetupError, TransientError, explained

logger = logging.getLogger(__name__)

_RETRIES = 5
_RETRIED_STATUSES = {HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS, *range(500, 600)}
_REDIRECTS = 3
_LONGEST_PAUSE_SECONDS = 300
_LONGEST_BODY_SECONDS = 120


class Client:
    """GET with a rate limit and retries. A site that has failed is not asked again."""

    def __init__(self, *, requests_per_second: float, patience_seconds: float) -> None:
        self._interval = 1 / requests_per_second
        self._patience = patience_seconds
        self._next_turn = 0.0
        self._working: set[str] = set()
        self._failures: dict[str, str] = {}
        self._session = requests.Session()
        self._session.headers["User-Agent"] = (
            f"pitchcast/{metadata.version('pitchcast')} (open-source football forecasting)"
        )

    def close(self) -> None:
        self._session.close()

    def get(
        self,
        base: str,
        path: str,
        query: Mapping[str, str | int] | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> bytes:
        """The body of a 200 response, which is never empty."""
        if base in self._failures:
            raise NoAnswerError(self._failures[base])
        url = base.rstrip("/") + path
        working = base in self._working
        # A site that was working deserves longer. After another has failed, suspect the network.
        share = 2 if working else 1 / 3 if self._failures else 1
        deadline = time.monotonic() + self._patience * share
        # Retry counts the attempts and spaces them. It is not left to the connection pool, which
        # cannot retry a body that breaks off, keep a deadline or respect our rate limit.
        retry = urllib3.Retry(_RETRIES + working, backoff_factor=self._patience / 2**_RETRIES)
        while True:
            try:
                body = self._follow(url, query, headers, deadline)
            except SetupError as error:
                raise self._give_up(base, f"{url} {error}") from error
            except TransientError as error:
                failure = error
            else:
                self._working.add(base)
                return body
            asked = failure.retry_after
            message = f"{url} {failure}" + f", and asks for a pause of {asked:.0f} s" * bool(asked)
            try:
                retry = retry.increment(error=failure)
            except urllib3.exceptions.MaxRetryError:
                raise self._give_up(base, message) from failure
            # A site that was working and asks for a pause is worth waiting for.
            if working and asked <= _LONGEST_PAUSE_SECONDS:
                deadline += asked
            pause = max(asked, retry.get_backoff_time())
            if time.monotonic() + pause >= deadline:
                raise self._give_up(base, message) from failure
            if pause >= 5:
                logger.info("%s %s. Waiting %.0f s.", urlsplit(url).hostname, failure, pause)
            time.sleep(pause)

    def _give_up(self, base: str, message: str) -> NoAnswerError:
        self._failures[base] = f"{message}."
        return NoAnswerError(self._failures[base])

    def _follow(
        self,
        url: str,
        query: Mapping[str, str | int] | None,
        headers: Mapping[str, str] | None,
        deadline: float,
    ) -> bytes:
        for _ in range(_REDIRECTS + 1):
            timeout = max(deadline - time.monotonic(), self._patience / 10)
            time.sleep(max(self._next_turn - time.monotonic(), 0))
            self._next_turn = time.monotonic() + self._interval
            try:
                with self._open(url, query, headers, min(timeout, self._patience)) as response:
                    if not response.is_redirect:
                        return self._body(response, url)
                    target = urljoin(url, response.headers["Location"])
            except (OSError, ValueError, urllib3.exceptions.HTTPError) as error:
                raise explained(error) from error
            # football-data answers for a missing file with the one whose name is most like it.
            if urlsplit(target).path != urlsplit(url).path:
                raise BadResponseError(f"{url} redirects to another file, {target}.", missing=True)
            url, query = target, None
        raise BadResponseError(f"{url} redirects in a circle.")

    def _open(
        self,
        url: str,
        query: Mapping[str, str | int] | None,
        headers: Mapping[str, str] | None,
        timeout: float,
    ) -> requests.Response:
        """requests' own time-out leaves out the name lookup, and restarts for each address."""
        answer: Future[requests.Response] = Future()

        def ask() -> None:
            try:
                response = self._session.get(
                    url,
                    params=query,
                    headers=headers,
                    timeout=timeout,
                    stream=True,
                    allow_redirects=False,
                )
                answer.set_result(response)
            except Exception as error:
                answer.set_exception(error)

        # Not an executor, whose threads are waited for at exit.
        threading.Thread(target=ask, daemon=True).start()
        return answer.result(timeout)

    def _body(self, response: requests.Response, url: str) -> bytes:
        status = response.status_code
        if status in _RETRIED_STATUSES:
            raise TransientError(f"answered {status}", self._retry_after(response))
        if status != HTTPStatus.OK:
            missing = status in (HTTPStatus.MULTIPLE_CHOICES, HTTPStatus.NOT_FOUND)
            raise BadResponseError(f"{url} answered {status}.", missing=missing)
        body = bytearray()
        deadline = time.monotonic() + _LONGEST_BODY_SECONDS
        # `read1` returns whatever has arrived, so a trickle cannot outlast the deadline.
        while chunk := response.raw.read1(65_536, decode_content=True):
            body += chunk
            if len(body) > limits.RESPONSE_BYTES:
                raise BadResponseError(
                    f"{url} sent more than the limit of {limits.RESPONSE_BYTES:,} bytes."
                )
            if time.monotonic() > deadline:
                raise TransientError("was too slow")
        if not body.strip():
            raise TransientError("sent an empty answer")
        return bytes(body)

    def _retry_after(self, response: requests.Response) -> float:
        with suppress(KeyError, ValueError, OverflowError, urllib3.exceptions.InvalidHeader):
            return urllib3.Retry().parse_retry_after(response.headers["Retry-After"])
        # Limits are counted by the minute, so back-off alone would be spent too soon.
        unexplained = response.status_code == HTTPStatus.TOO_MANY_REQUESTS
        return self._patience * 3 if unexplained and self._working else 0
