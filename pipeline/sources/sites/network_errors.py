"""Why a request failed, in words that say what to mend."""

import os
import ssl
from collections.abc import Iterator

import requests
import urllib3

_BUNDLE_VARIABLES = ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")
_BAD_PROXY_ADDRESS = (requests.exceptions.InvalidProxyURL, urllib3.exceptions.ProxySchemeUnknown)
_CHECK_PROXY = "Check HTTPS_PROXY, HTTP_PROXY and ALL_PROXY"


class TransientError(Exception):
    """A failure that a retry may mend. The message goes on from the address: `broke off`."""

    def __init__(self, what: str, retry_after: float = 0) -> None:
        super().__init__(what)
        self.retry_after = retry_after


class SetupError(Exception):
    """A fault in this computer's certificates or proxy, which no retry can mend."""


def explained(error: Exception) -> SetupError | TransientError:
    """Why a request failed. A proxy's address is never quoted, since it may hold a password."""
    causes = list(_causes(error))
    reason = getattr(causes[-1], "strerror", None)
    variables = [name for name in _BUNDLE_VARIABLES if os.environ.get(name)]
    bundle = f"{variables[0]} is {os.environ[variables[0]]}" if variables else ""
    if "CA certificate bundle" in str(error):
        return SetupError(f"needs a CA bundle that does not exist. {bundle or error}")
    if isinstance(error, requests.exceptions.InvalidSchema) and "SOCKS" in str(error):
        return SetupError("goes through a SOCKS proxy, which needs: pip install PySocks")
    if any(isinstance(cause, _BAD_PROXY_ADDRESS) for cause in causes):
        return SetupError(f"goes through a proxy whose address is not valid. {_CHECK_PROXY}")
    if isinstance(error, requests.exceptions.ProxyError):
        return TransientError(
            f"goes through a proxy that failed ({reason or 'it refused'}). {_CHECK_PROXY}"
        )
    for cause in causes:
        if isinstance(cause, ssl.SSLCertVerificationError):
            advice = bundle or "Behind a firewall that inspects TLS, set REQUESTS_CA_BUNDLE"
            return SetupError(f"has an untrusted certificate ({cause.verify_message}). {advice}")
        if isinstance(cause, ssl.SSLError) and getattr(cause, "library", "") in ("X509", "PEM"):
            return SetupError(f"needs a CA bundle that holds no certificates. {bundle or cause}")
    if isinstance(error, requests.exceptions.SSLError):
        return TransientError(f"failed the TLS handshake ({causes[-1]})")
    if any(isinstance(cause, TimeoutError) for cause in causes):
        return TransientError("did not answer in time")
    return TransientError(f"could not be reached ({reason})" if reason else "broke off")


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__ or error.__context__
