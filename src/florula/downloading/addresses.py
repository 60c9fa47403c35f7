"""Addresses in a table are untrusted: they must not reach this computer or its local network."""

from collections.abc import Callable, Sequence
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import httpx

_CARRY_IPV4 = (ip_network("64:ff9b::/96"), ip_network("::/96"))


class FetchError(Exception):
    """Says why one photo could not be had."""


def is_public(text: str) -> bool:
    address = ip_address(text)
    if isinstance(address, IPv6Address):
        carried = IPv4Address(address.packed[-4:]) if any(address in network for network in _CARRY_IPV4) else None
        if inner := address.ipv4_mapped or address.sixtofour or carried:
            return is_public(str(inner))
        if address.is_site_local:
            return False
    return address.is_global and not address.is_multicast


def vetted(url: str, resolve: Callable[[str], Sequence[str]], allow_private: bool) -> tuple[httpx.URL, Sequence[str]]:
    """The parsed address and its host's IP addresses. Connect to those: a second look-up could give others."""
    try:
        parsed = httpx.URL(url)
        host = parsed.raw_host.decode()
    except (httpx.InvalidURL, UnicodeError):
        raise FetchError("not a valid address") from None
    if parsed.scheme not in {"http", "https"} or not host:
        raise FetchError("not an http or https address")
    if parsed.userinfo:
        raise FetchError("the address holds a user name or password")
    addresses = resolve(host)
    if not allow_private and not all(map(is_public, addresses)):
        raise FetchError("a private or loopback address, which needs --allow-private")
    return parsed, addresses
