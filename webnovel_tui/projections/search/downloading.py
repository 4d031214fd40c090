"""Downloading a model's files, with a short timeout, cancellation and resumption."""

import threading
from concurrent.futures import Future, wait
from pathlib import Path

import httpx

from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.storage import files, proxies

# A blocked site answers nothing at all, and a working one answers well within this.
SILENCE_SECONDS = 15.0
_PROGRESS_SECONDS = 0.1


class DownloadError(Exception):
    """With the cause in the author's words, and the status if the site gave one."""

    def __init__(self, cause: str, status: int = 0) -> None:
        super().__init__(cause)
        self.status = status


def fetch(address: str, path: Path, job: Job) -> None:
    """Runs in a thread that can be abandoned, since a read from the network cannot be interrupted."""
    transfer, done = _Transfer(address, path), Future[None]()

    def work() -> None:
        try:
            transfer.run()
            done.set_result(None)
        except Exception as error:  # noqa: BLE001  (raised again in the thread that waits)
            done.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    try:
        while not wait([done], _PROGRESS_SECONDS).done:
            job.status(t("search.downloading"), transfer.received >> 20, transfer.size >> 20)
    finally:
        transfer.stopped = True
    done.result()


class _Transfer:
    def __init__(self, address: str, path: Path) -> None:
        self.address, self.path = address, path
        self.received = self.size = 0
        self.stopped = False

    def run(self) -> None:
        host = httpx.URL(self.address).host
        transport = httpx.HTTPTransport(proxy=proxies.proxy_for(self.address))
        try:
            with httpx.Client(transport=transport, timeout=SILENCE_SECONDS, follow_redirects=True) as client:
                self._receive(client)
        except httpx.TimeoutException as error:
            raise DownloadError(t("search.download_silent", host=host, seconds=SILENCE_SECONDS)) from error
        except (httpx.HTTPError, OSError) as error:
            raise DownloadError(f"{host}: {error}") from error

    def _receive(self, client: httpx.Client) -> None:
        part, tag = (self.path.with_name(f"{self.path.name}.{ending}") for ending in ("part", "etag"))
        headers, version = {"Accept-Encoding": "identity"}, files.text_if_any(tag)
        if version and part.exists():
            # The site sends the rest only if the file is still the same one.
            headers |= {"Range": f"bytes={part.stat().st_size}-", "If-Range": version}
        with client.stream("GET", self.address, headers=headers) as reply:
            if not reply.is_success:
                files.remove(part)
                cause = t("search.download_refused", host=reply.url.host, status=reply.status_code)
                raise DownloadError(cause, reply.status_code)
            resumed = reply.status_code == httpx.codes.PARTIAL_CONTENT
            files.write_text(tag, reply.headers.get("ETag", ""), durable=False)
            self.received = part.stat().st_size if resumed else 0
            self.size = self.received + int(reply.headers.get("Content-Length", 0))
            with part.open("ab" if resumed else "wb") as file:
                for chunk in reply.iter_bytes():
                    if self.stopped:
                        return
                    self.received += file.write(chunk)
        files.move(part, self.path)
        files.remove(tag)
