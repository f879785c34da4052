import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

import bookkit as bk
from bookkit import results
from puc_lib import PUClassifier, benchmark
from puc_lib.benchmark import _builtin, _runner
from puc_lib.datasets import _cache
from puc_studies import catalogue


@pytest.mark.parametrize("text", ["false", "no", "False "])
def test_text_for_recompute_starts_no_work(text, monkeypatch):
    monkeypatch.setattr(benchmark, "run", lambda *args, **options: pytest.fail("It ran."))
    with pytest.raises(ValueError, match="recompute must be True or False"):
        bk.record("table1", text)


@pytest.fixture
def served(tmp_path, monkeypatch):
    """An empty data folder, and a server on the loopback interface that has the real files."""
    handler = partial(SimpleHTTPRequestHandler, directory=_cache.data_folder())
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        address = f"http://127.0.0.1:{server.server_port}"
        checksums, registry = _cache.sources().registry, tmp_path / "registry.txt"
        registry.write_text("".join(f"{k} {checksums[k]} {address}/{k}\n" for k in checksums))
        monkeypatch.setattr(_cache, "REGISTRY", registry)
        monkeypatch.setattr(_builtin, "_LOADED", {})
        monkeypatch.setenv("PUC_DATA_DIR", str(tmp_path / "data"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield tmp_path / "data"
        server.shutdown()


@pytest.mark.real_data("banana.zip")
def test_a_researcher_downloads_compares_and_recomputes(served, tmp_path, monkeypatch):
    stored = bk.record("table2").select(dataset="banana", prior="known", trial=[0, 1])
    mine = benchmark.compare({"mine": PUClassifier()}, "banana", 2, progress=False)
    assert (served / "banana.zip").is_file()
    errors = mine.beside(stored).frame.pivot(index="trial", columns="method", values="error")
    assert errors["mine"].tolist() == pytest.approx(errors["PU"].tolist(), abs=0.0011)

    (served / "banana.zip").unlink()
    short = replace(catalogue.find("table2"), datasets=("banana",), files=("banana.zip",), trials=2)
    monkeypatch.setitem(catalogue.EXPERIMENTS, "table2", short)
    monkeypatch.setattr(results, "RECOMPUTED", tmp_path / "results")
    # Worker processes would know the real address, and not this server's.
    here = _runner.on_this_machine
    monkeypatch.setattr(_runner, "on_this_machine", lambda trial, keys, jobs: here(trial, keys, 1))
    again = bk.record("table2", recompute=True).select(prior="known")
    assert (served / "banana.zip").is_file() and (tmp_path / "results" / "table2.csv").is_file()
    assert again.frame["error"].tolist() == pytest.approx(
        stored.frame["error"].tolist(), abs=0.0011
    )
