"""Downloads, against a server of our own on the loopback interface."""

import errno
import hashlib
import os
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from puc_lib import datasets
from puc_lib.datasets import _cache

CONTENT = bytes(range(256)) * 400


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        fault = self.server.fault
        if fault == "gone":
            self.send_error(404)
            return
        if fault == "busy" and self.server.requests <= 2:
            self.send_error(429)
            return
        self.send_response(200)
        if fault != "cut silently":
            self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        bodies = {None: CONTENT, "busy": CONTENT, "corrupt": CONTENT[::-1]}
        self.wfile.write(bodies.get(fault, CONTENT[:5000]))

    def log_message(self, *args):
        pass


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("PUC_DATA_DIR", str(tmp_path / "data"))
    return tmp_path / "data"


@pytest.fixture
def server(folder, tmp_path, monkeypatch):
    """Serves ``a.bin``, and stands in for the address of every registered file."""
    server = HTTPServer(("127.0.0.1", 0), Handler)
    server.fault, server.requests = None, 0
    server.url = f"http://127.0.0.1:{server.server_port}/a.bin"
    checksums, registry = _cache.sources().registry, tmp_path / "registry.txt"
    checksums["a.bin"] = f"sha256:{hashlib.sha256(CONTENT).hexdigest()}"
    registry.write_text("".join(f"{name} {checksums[name]} {server.url}\n" for name in checksums))
    monkeypatch.setattr(_cache, "REGISTRY", registry)
    server.waits = []
    monkeypatch.setattr("pooch.core.time", SimpleNamespace(sleep=server.waits.append))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def kept(folder):
    return sorted(path.name for path in folder.rglob("*") if path.name != ".lock")


def test_a_file_is_downloaded_once_however_many_ask(server, folder):
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(_cache.fetch, ["a.bin"] * 4)) == {folder / "a.bin"}
    assert _cache.fetch("a.bin").read_bytes() == CONTENT
    assert (server.requests, kept(folder)) == (1, ["a.bin"])


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("cut", "download failed"),
        ("cut silently", "wrong checksum"),
        ("corrupt", "wrong checksum"),
        ("gone", "HTTP 404"),
    ],
)
def test_a_bad_download_is_not_kept_and_the_error_says_what_to_do(server, folder, fault, cause):
    server.fault = fault
    with pytest.raises(FileNotFoundError, match=cause) as caught:
        _cache.fetch("a.bin")
    for advice in (server.url, str(folder / "a.bin"), "PUC_DATA_DIR"):
        assert advice in str(caught.value)
    assert kept(folder) == []
    server.fault = None
    assert _cache.fetch("a.bin").read_bytes() == CONTENT


def test_a_busy_server_is_asked_again_after_a_wait(server):
    server.fault = "busy"
    assert _cache.fetch("a.bin").read_bytes() == CONTENT
    assert (server.requests, server.waits) == (3, [1, 2])


@pytest.mark.skipif(os.name != "posix", reason="needs permission bits")
@pytest.mark.parametrize(("umask", "mode"), [(0o022, 0o644), (0o002, 0o664), (0o077, 0o600)])
def test_a_downloaded_files_mode_follows_the_umask(server, umask, mode):
    before = os.umask(umask)
    try:
        assert _cache.fetch("a.bin").stat().st_mode & 0o777 == mode
    finally:
        os.umask(before)


def test_a_damaged_file_is_never_used_and_is_replaced_when_it_can_be(server, folder):
    folder.mkdir()
    (folder / "a.bin").write_bytes(CONTENT[:-1])
    server.fault = "gone"
    with pytest.raises(FileNotFoundError, match="a.bin is damaged"):
        _cache.fetch("a.bin")
    server.fault = None
    assert _cache.fetch("a.bin").read_bytes() == CONTENT


def test_what_a_killed_download_left_is_cleared(server, folder):
    (folder / ".downloading").mkdir(parents=True)
    (folder / ".downloading" / "tmp123").write_bytes(CONTENT[:10])
    _cache.fetch("a.bin")
    assert kept(folder) == ["a.bin"]


def test_a_read_only_folder_serves_what_it_holds_and_explains_the_rest(server, folder, monkeypatch):
    def read_only(path):  # permission bits would not stop a superuser
        raise OSError(errno.EROFS, "Read-only file system")

    monkeypatch.setattr(_cache, "FileLock", read_only)
    folder.mkdir()
    (folder / "a.bin").write_bytes(CONTENT)
    assert _cache.fetch("a.bin") == folder / "a.bin"
    with pytest.raises(FileNotFoundError, match="a9a is missing.*cannot be written"):
        _cache.fetch("a9a")
    assert (server.requests, list(folder.iterdir())) == (0, [folder / "a.bin"])


@pytest.mark.parametrize("loader", [name for name in datasets.__all__ if name.startswith("load_")])
def test_no_loader_has_a_stand_in(server, loader):
    arguments = ["crash"] if loader == "load_real_shift" else []
    with pytest.raises(FileNotFoundError, match="wrong checksum"):
        getattr(datasets, loader)(*arguments)


def test_an_unknown_real_shift_is_refused_with_the_known_ones(server):
    with pytest.raises(ValueError, match="'Forest'.*forest, crash"):
        datasets.load_real_shift("Forest")


def test_the_default_folder_is_the_users_cache(monkeypatch):
    monkeypatch.setenv("PUC_DATA_DIR", "")
    assert _cache.data_folder() == _cache.pooch.os_cache("puc_lib")


def test_every_registered_file_has_a_sha256_and_a_secure_address():
    known = _cache.sources()
    assert known.registry
    for name, checksum in known.registry.items():
        url = known.urls[name]
        assert re.fullmatch("sha256:[0-9a-f]{64}", checksum)
        assert url.startswith("https://") and url.endswith(name)
