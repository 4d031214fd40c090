"""Which proxy a request goes through: the system's or the environment's, and none for this computer."""

import ipaddress
import os
import re
from contextlib import suppress
from urllib.parse import urlsplit

_PROXY_VARIABLES = ("http_proxy", "https_proxy", "all_proxy")


def proxy_for(address: str) -> str | None:
    from urllib.request import getproxies, proxy_bypass

    url = urlsplit(address)
    host = url.hostname or ""
    if _is_this_computer(host) or proxy_bypass(url.netloc.rpartition("@")[2]):
        return None
    proxies = getproxies()
    found = proxies.get(url.scheme) or proxies.get("all") or proxies.get("socks")
    return _normalised(found) if found else None


def _is_this_computer(host: str) -> bool:
    with suppress(ValueError):
        number = ipaddress.ip_address(host)
        return number.is_loopback or number.is_unspecified
    return host == "localhost" or host.endswith(".localhost")


def _normalised(proxy: str) -> str:
    """Proxy programs write SOCKS 5 as socks://, and Windows calls any SOCKS proxy socks4."""
    return re.sub(r"(?i)^socks4?a?://", "socks5://", proxy) if "://" in proxy else f"http://{proxy}"


def tidy_environment() -> None:
    """Normalise the proxy variables. Libraries read them on import, and refuse a scheme they do not know."""
    for name, value in list(os.environ.items()):
        if name.lower() in _PROXY_VARIABLES and value:
            os.environ[name] = _normalised(value)
    if any(name.lower() in _PROXY_VARIABLES for name in os.environ):
        listed = os.environ.get("no_proxy", os.environ.get("NO_PROXY", "")).replace("[::1]", "::1").split(",")
        os.environ["no_proxy"] = ",".join(dict.fromkeys(filter(None, (*listed, "localhost", "127.0.0.1"))))
