import asyncio
import http.client
import socket
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock
from urllib.parse import urlsplit

import psutil
import pytest

from pages.server.arrivals import Arrivals
from pages.server.guards import Visits
from pages.state.visitors import VISITORS
from tests.browser.driving import serving
from tests.browser.light_visitor import LightVisitor
from tests.made_up import ROOT, predictions


@pytest.fixture(scope="module")
def server():
    with serving("--allow-host", "cutline.test") as process:
        yield process
        assert "Traceback" not in process.log()


def connection(server):
    return http.client.HTTPConnection(urlsplit(server.address).netloc, timeout=30)


def test_it_listens_on_loopback_alone(server):
    listening = [one.laddr.ip for one in psutil.Process(server.pid).net_connections() if one.status == "LISTEN"]
    assert listening == ["127.0.0.1"]


@pytest.mark.parametrize(("host", "status"), [("localhost", 200), ("cutline.test", 200), ("other.test", 400)])
def test_only_known_host_headers_are_served(host, status, server):
    (link := connection(server)).request("GET", "/", headers={"Host": host})
    assert link.getresponse().status == status


@pytest.mark.parametrize(("origin", "reaches"), [(b"http://localhost:8501", True), (b"http://other.test", False)])
def test_another_sites_socket_never_reaches_streamlit(origin, reaches):
    streamlit, scope = (
        mock.AsyncMock(),
        {"type": "websocket", "headers": [(b"host", b"localhost:8501"), (b"origin", origin)]},
    )
    with ThreadPoolExecutor() as apart:
        apart.submit(asyncio.run, Visits(streamlit)(scope, mock.AsyncMock(), mock.AsyncMock())).result()
    assert streamlit.called == reaches


def test_uploads_that_arrive_together_share_the_room(monkeypatch):
    monkeypatch.setattr(VISITORS, "room", lambda: 500e6)
    scope = {"type": "http", "method": "PUT", "headers": [(b"content-length", b"100000000")]}
    body, let_in = mock.AsyncMock(return_value={"type": "http.request", "body": b""}), []

    async def streamlit(*_):
        let_in.append(True)
        await asyncio.sleep(0)

    async def arrive(guard):
        await asyncio.gather(*(guard(scope, body, mock.AsyncMock()) for _ in range(5)))
        assert len(let_in) == 2
        await guard(scope, body, mock.AsyncMock())
        assert len(let_in) == 3

    with ThreadPoolExecutor() as apart:
        apart.submit(asyncio.run, arrive(Arrivals(streamlit))).result()


def test_visitors_at_once_each_see_their_own_numbers(server):
    def visit(seed):
        frame, visitor = predictions(5000, share=0.1 + seed / 50, seed=seed), LightVisitor(server.address)
        visitor.run("")
        visitor.upload("predictions.csv", frame.to_csv(index=False).encode())
        for page in ("compare", "decide", ""):
            visitor.run(page)
        return visitor.positives() == frame["label"].sum()

    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(visit, range(8)))


def test_a_tab_closed_in_mid_upload_harms_nothing(server):
    frame, visitor = predictions(5000), LightVisitor(server.address)
    visitor.run("")
    visitor.upload("first.csv", frame.to_csv(index=False).encode())
    _, request = visitor.upload_request("second.csv", b"label,score\n" + b"1,0.5\n" * 100_000)
    headers = request.headers | {"Content-Length": len(request.data), "Cookie": visitor.cookie_header}
    (link := connection(server)).request("PUT", request.selector, request.data[:50_000], headers)
    link.sock.shutdown(socket.SHUT_RDWR)
    visitor.run("")
    assert visitor.positives() == frame["label"].sum()


def test_a_large_upload_never_touches_the_disk(tmp_path):
    with serving(TMPDIR=str(tmp_path)) as server:
        (visitor := LightVisitor(server.address)).run("")
        _, request = visitor.upload_request("large.csv", b"label,score\n" + b"1,0.5\n" * 5_000_000)
        headers = request.headers | {"Content-Length": len(request.data), "Cookie": visitor.cookie_header}
        # Far more than the sockets hold, so most of it has been taken in by the time that this returns.
        (link := connection(server)).request("PUT", request.selector, request.data[:-100], headers)
        opened = [path.readlink() for path in Path(f"/proc/{server.pid}/fd").iterdir()]
        assert not [path for path in opened if tmp_path in path.parents]
        link.send(request.data[-100:])
        assert link.getresponse().status == 204


def test_streamlit_run_works_in_a_clone():
    words = [sys.executable, "-m", "streamlit", "run", "app.py", "--server.port", "0"]

    with serving(command=words, folder=ROOT, BROWSER="true") as server:
        (visitor := LightVisitor(server.address)).run("")
        assert visitor.positives() == 100


def test_the_wheel_serves_the_dashboard_outside_the_checkout(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert not [name for name in wheel.namelist() if "__pycache__" in name]
        wheel.extractall(site := tmp_path / "site")
    with serving(folder=tmp_path, PYTHONPATH=str(site)) as server:
        (visitor := LightVisitor(server.address)).run("")
        assert visitor.positives() == 100
        assert psutil.Process(server.pid).cwd() == str(site / "cutline/_dashboard")
