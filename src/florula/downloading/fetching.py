"""Fetching one address, politely and within bounds."""

import socket
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from urllib.request import getproxies, proxy_bypass

import httpx

from florula.downloading.addresses import FetchError, vetted
from florula.version import __version__

MAX_BYTES = 50_000_000
CONNECTIONS_A_HOST = 4
_SECONDS_BETWEEN_REQUESTS = 0.05
_SECONDS_A_PHOTO = 180
_LONGEST_WAIT = 600
_REDIRECTS = 5
_ATTEMPTS = 4
_FAILURES_BEFORE_GIVING_UP = 40
_HEADERS = {
    "User-Agent": f"Florula/{__version__} (plant photo downloader)",
    "Accept": "image/*",
    "Accept-Encoding": "identity",
}


class _TryAgainError(FetchError):
    pass


@dataclass
class _Host:
    client: httpx.Client
    slots: threading.Semaphore = field(default_factory=lambda: threading.Semaphore(CONNECTIONS_A_HOST))
    not_before: float = 0.0
    failures: int = 0
    """In a row."""


def retry_after(header: str, now: float) -> float | None:
    """Seconds to wait, from a count of them or a date."""
    with suppress(ValueError, TypeError, OverflowError):
        return float(header) if header.strip().isdigit() else max(parsedate_to_datetime(header).timestamp() - now, 0)
    return None


def _resolve(host: str) -> Sequence[str]:
    try:
        return list(
            dict.fromkeys(str(found[4][0]) for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM))
        )
    except (OSError, UnicodeError):
        raise FetchError(f"the host {host} was not found") from None


class Fetcher:
    def __init__(self, allow_private: bool) -> None:
        self._allow_private = allow_private
        self._hosts: dict[str, _Host] = {}
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._certificates = httpx.create_ssl_context()

    def close(self) -> None:
        self._closed.set()
        for host in list(self._hosts.values()):
            host.client.close()

    def _wait(self, seconds: float) -> None:
        if self._closed.wait(seconds):
            raise FetchError("stopped")

    def _host(self, url: httpx.URL) -> _Host:
        with self._lock:
            # A client each, so that a connection vetted for one name is never reused for another.
            if url.host not in self._hosts:
                self._hosts[url.host] = _Host(httpx.Client(headers=_HEADERS, timeout=30, verify=self._certificates))
            return self._hosts[url.host]

    def _take_turn(self, host: _Host) -> None:
        while True:
            with self._lock:
                wait = host.not_before - time.monotonic()
                if wait > _LONGEST_WAIT or host.failures >= _FAILURES_BEFORE_GIVING_UP:
                    raise FetchError("the host keeps failing, or asks for a long pause; run the command again later")
                if wait <= 0:
                    host.not_before = time.monotonic() + _SECONDS_BETWEEN_REQUESTS
                    return
            self._wait(wait)

    def _body(self, response: httpx.Response) -> bytes:
        too_large = FetchError(f"larger than the limit of {MAX_BYTES // 1_000_000} MB")
        if (length := response.headers.get("content-length", "")).isdecimal() and int(length) > MAX_BYTES:
            raise too_large
        body, deadline = bytearray(), time.monotonic() + _SECONDS_A_PHOTO
        for chunk in response.iter_raw():  # raw, so that nothing is inflated
            body += chunk
            if len(body) > MAX_BYTES:
                raise too_large
            if time.monotonic() > deadline or self._closed.is_set():
                raise FetchError(f"slower than the limit of {_SECONDS_A_PHOTO} seconds")
        return bytes(body)

    def _request(self, host: _Host, url: httpx.URL, address: str) -> bytes | str:
        """The content, or where a redirect leads."""
        is_proxied = url.scheme in getproxies() and not proxy_bypass(url.host)
        target = url if is_proxied else url.copy_with(host=address)
        headers, extensions = {"Host": url.netloc.decode()}, {"sni_hostname": url.raw_host.decode()}
        with host.client.stream(
            "GET", target, headers=headers, extensions={} if is_proxied else extensions
        ) as response:
            status = f"HTTP {response.status_code}"
            if response.status_code in {408, 429} or response.is_server_error:
                if (seconds := retry_after(response.headers.get("retry-after", ""), time.time())) is not None:
                    with self._lock:
                        host.not_before = max(host.not_before, time.monotonic() + seconds)
                raise _TryAgainError(status)
            host.failures = 0
            if response.has_redirect_location:
                return str(url.join(response.headers["location"]))
            if response.status_code != 200:
                raise FetchError(status)
            return self._body(response)

    def _visit(self, text: str) -> bytes | str:
        url, addresses = vetted(text, _resolve, self._allow_private)
        host, reason = self._host(url), ""
        for attempt in range(_ATTEMPTS):
            self._wait(0.25 * (2**attempt - 1))
            with host.slots:
                self._take_turn(host)
                try:
                    return self._request(host, url, addresses[attempt % len(addresses)])
                except (_TryAgainError, httpx.HTTPError) as error:
                    host.failures, reason = host.failures + 1, str(error) or type(error).__name__
                except httpx.InvalidURL:
                    raise FetchError("redirected to an invalid address") from None
        raise FetchError(reason)

    def fetch(self, url: str) -> bytes:
        for _ in range(_REDIRECTS + 1):
            found = self._visit(url)
            if isinstance(found, bytes):
                return found
            url = found
        raise FetchError(f"more than {_REDIRECTS} redirects")
