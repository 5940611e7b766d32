import os
import shutil
import socket
import subprocess
import sys
import tarfile
import time
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import tig_data

# Two test workers share the cores, and tiny models gain nothing from threads.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # stock TRL, which tests compare with, reports its runs
settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("seeded")

REAL_MATCHES = Path(__file__).parents[2] / "shared" / "data" / "riot.tar.xz"


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def frames(tmp_path_factory):
    """Simulated matches that fall into all three splits."""
    path = tmp_path_factory.mktemp("frames") / "frames.parquet"
    tig_data.simulate(path, matches=6, seed=14, state_every_s=20, workers=1)
    return path


@pytest.fixture(scope="session")
def labelled(frames):
    tig_data.relabel_file(frames, frames.with_name("labelled.parquet"))
    return frames.with_name("labelled.parquet")


@pytest.fixture(scope="session")
def bundle(labelled):
    return tig_data.make_bundle(labelled, labelled.with_name("bundle"))


@pytest.fixture(scope="session")
def real_matches(tmp_path_factory):
    if not REAL_MATCHES.exists():
        pytest.skip("the real matches are not here")
    folder = tmp_path_factory.mktemp("real")
    with tarfile.open(REAL_MATCHES) as archive:
        archive.extractall(folder, filter="data")
    yield folder / "riot"
    shutil.rmtree(folder)


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if program is None:
        pytest.skip("no Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def open_page(browser):
    """Open a file. The test fails if the page has an error, or asks for anything but itself."""
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("request", lambda request: request.is_navigation_request() or faults.append(request.url))

    def open_file(path):
        page.goto(Path(path).resolve().as_uri())
        return page

    yield open_file
    page.close()
    assert not faults


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    from support.tiny_models import save_tiny_model

    return save_tiny_model(tmp_path_factory.mktemp("tiny"))


@pytest.fixture(scope="session")
def real_server(tiny_model):
    """The address at which `transformers serve` serves the tiny model."""
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    options = ["--host=127.0.0.1", f"--port={port}", "--dtype=float32", "--device=cpu"]
    with subprocess.Popen([Path(sys.executable).with_name("transformers"), "serve", tiny_model, *options]) as process:
        try:
            while process.poll() is None and not is_listening(port):
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture
def shrink(monkeypatch):
    def set_sizes(**sizes):
        for module in [module for name, module in sys.modules.items() if name.startswith("tig_data.")]:
            for name in sizes.keys() & vars(module).keys():
                monkeypatch.setattr(module, name, sizes[name])

    return set_sizes
