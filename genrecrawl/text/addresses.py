"""Which hosts lie inside the user's own network. Nothing here resolves a name."""

from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from genrecrawl.text.urls import hostname_of, normalise

_LOCAL_SUFFIXES = (".localhost", ".localdomain", ".local", ".internal", ".lan", ".home.arpa")
# IPv6 addresses whose last 32 bits are an IPv4 address: compatible, mapped, translated, NAT64.
_CARRY_IPV4 = [
    ip_network(prefix) for prefix in ("::/96", "::ffff:0:0/96", "::ffff:0:0:0/96", "64:ff9b::/96")
]
_PUBLIC_IPV6 = ip_network("2000::/3")


def is_private_address(ip: str | IPv4Address | IPv6Address) -> bool:
    """True for all but public unicast addresses, and so also for what is no address."""
    try:
        address = ip_address(str(ip).strip("[]").partition("%")[0])
    except ValueError:
        return True
    if isinstance(address, IPv6Address):
        if any(address in prefix for prefix in _CARRY_IPV4):
            address = IPv4Address(address.packed[-4:])
        elif address.sixtofour:
            address = address.sixtofour
        elif address not in _PUBLIC_IPV6:
            return True
    return not address.is_global or address.is_multicast


@lru_cache(maxsize=20_000)
def is_private_host(hostname: str) -> bool:
    """True for a private address in any spelling, and for a name that is only used locally."""
    if hostname.count(":") > 1 and not hostname.startswith("["):
        return is_private_address(hostname)
    url = normalise(f"http://{hostname}/")  # reads 0x7f.1 and 2130706433 as a browser does
    if url is None:
        return True
    name = hostname_of(url).rstrip(".")
    if name.startswith("[") or name.rpartition(".")[2].isdigit():
        return is_private_address(name)
    return f".{name}".endswith(_LOCAL_SUFFIXES)
