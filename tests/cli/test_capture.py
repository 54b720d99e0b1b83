"""`yardage capture`, against stand-ins on loopback. conformance/captures.py runs it against real ResourceManagers."""

import json
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from histories import SECRET, app_id, rest_app

API = "/ws/v1/cluster/"
QUEUE = {"queueName": "adhoc", "capacity": 100, "maxCapacity": 100}
REPLIES = {
    API + "nodes": {
        "nodes": {"node": [{"id": "w:1", "state": "RUNNING", "totalResource": {"memory": 9216, "vCores": 9}}]}
    },
    API + "scheduler": {"scheduler": {"schedulerInfo": {"type": "capacityScheduler", "queues": {"queue": [QUEUE]}}}},
    "/conf": {
        "properties": [
            {"key": "yarn.scheduler.minimum-allocation-mb", "value": "256"},
            {"key": "db.password", "value": SECRET},
        ]
    },
}


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    """One file with a key and a certificate for loopback that signs itself."""
    path = tmp_path_factory.mktemp("tls") / "loopback.pem"
    request = "req -x509 -newkey ed25519 -nodes -subj /CN=loopback -addext subjectAltName=IP:127.0.0.1 -keyout -"
    path.write_bytes(subprocess.run(["openssl", *request.split()], check=True, capture_output=True).stdout)
    return path


@pytest.fixture
def serve():
    """Starts a server whose `answer(path)` gives a status, headers and a body. With a certificate it speaks TLS."""
    servers = []

    def start(answer, certificate=None):
        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                status, headers, body = answer(self.path)
                self.send_response(status)
                for name, value in headers.items():
                    self.send_header(name, value)
                self.send_header("Content-Length", str(len(json.dumps(body))))
                self.end_headers()
                self.wfile.write(json.dumps(body).encode())

            def log_message(self, *_):
                pass

        servers.append(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            servers[-1].socket = context.wrap_socket(servers[-1].socket, server_side=True)
        threading.Thread(target=servers[-1].serve_forever, args=(0.02,)).start()
        return f"{'https' if certificate else 'http'}://127.0.0.1:{servers[-1].server_port}"

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


def manager(apps, **pages):
    def answer(path):
        replies = REPLIES | {API + "apps": {"apps": {"app": apps} if apps else None}}
        replies |= {API + name.replace("_", "-"): page for name, page in pages.items()}
        path = path.partition("?")[0]
        return (200, {}, replies[path]) if path in replies else (400, {}, "not a mutable scheduler")

    return answer


def test_captures_add_up_report_gaps_and_are_all_that_a_replay_needs(ask, serve, tmp_path):
    apps = [rest_app(1), rest_app(2, finishedTime=0, elapsedTime=5000), rest_app(3, finishedTime=0, elapsedTime=5000)]
    url = serve(manager(apps))
    assert ask("capture", url)["applications_added"] == 3
    apps[:] = [rest_app(1), rest_app(3), rest_app(7)]
    second = ask("capture", f"{url}/cluster/apps")
    assert [second[f"applications_{name}"] for name in ("added", "updated", "known", "missing")] == [1, 1, 4, 3]
    assert app_id(2) in second["warnings"][0] and f"{app_id(4)} to 0006" in second["warnings"][1]

    run = ask("simulate", "captures")
    assert (
        run["jobs"],
        run["cluster"]["total"]["memory-mb"],
        run["settings"]["yarn.scheduler.minimum-allocation-mb"],
    ) == (4, 9216, "256")
    assert not any(SECRET in file.read_text() for file in (tmp_path / "captures").rglob("*.json"))


LENT = {"name": "CORE", "exclusivity": False}


@pytest.mark.parametrize("listed", [[LENT, {"name": "gpu", "exclusivity": True}], LENT | {"exclusivity": "false"}])
def test_a_capture_knows_which_labels_lend_their_nodes(ask, serve, listed):
    node = {"id": "w:1", "nodeLabels": ["CORE"], "totalResource": {"memory": 9216, "vCores": 9}}
    shares = {"capacities": {"queueCapacitiesByPartition": [{"partitionName": "CORE", "capacity": 100}]}}
    root = {"type": "capacityScheduler", "queues": {"queue": [QUEUE | shares | {"nodeLabels": ["*"]}]}} | shares
    pages = {"nodes": {"nodes": {"node": [node]}}, "scheduler": {"scheduler": {"schedulerInfo": root}}}
    apps = [rest_app(1, amNodeLabelExpression="CORE")]
    ask("capture", serve(manager(apps, get_node_labels={"nodeLabelInfo": listed}, **pages)))
    assert ask("simulate", "captures")["jobs_finished"] == 1


def test_an_application_that_is_hidden_from_the_user_costs_no_other(ask, serve, tmp_path):
    apps = [rest_app(1), rest_app(2, start=0, seconds=0)]
    assert "hides 1 application" in ask("capture", serve(manager(apps)))["warnings"][0]
    assert ask("inspect", "captures")["jobs"] == 1
    (tmp_path / "apps.json").write_text(json.dumps({"apps": {"app": apps}}))
    read = ask("inspect", "apps.json")
    assert read["jobs"] == 1 and "1 application that the ResourceManager hid" in read["warnings"][0]


def test_an_application_keeps_its_priority_through_a_capture(ask, rows, serve):
    apps = [rest_app(number, memory_mb=8192, priority=priority) for number, priority in enumerate([9, -2, 5, -1, 0], 1)]
    ask("capture", serve(manager(apps)))
    ask("simulate", "captures", "-Dyarn.cluster.max-application-priority=10", "--out", "run")
    by_start = sorted(rows("run/jobs.csv"), key=lambda job: int(job["start_ms"]))
    assert [job["job_id"] for job in by_start] == [app_id(number) for number in (1, 3, 5, 4, 2)]


REDIRECTS = [(307, "Location", ""), (200, "Refresh", "3; url=")]


@pytest.mark.parametrize(("status", "header", "lead"), REDIRECTS)
def test_a_standby_leads_to_the_active_manager(ask, serve, status, header, lead):
    active = serve(manager([]))
    standby = serve(lambda path: (status, {header: lead + active + path}, "This is standby RM."))
    assert ask("capture", standby)["nodes"] == 1


@pytest.mark.parametrize(("status", "header", "lead"), REDIRECTS)
def test_no_redirect_leaves_https_even_if_the_first_address_was_plain(
    yardage, serve, certificate, status, header, lead
):
    plain = serve(manager([]))
    secure = serve(lambda path: (status, {header: lead + plain + path}, ""), certificate)
    first = serve(lambda path: (307, {"Location": secure + path}, ""))
    for url in (secure, first):
        assert "from HTTPS to HTTP" in yardage("capture", url, "--cacert", certificate, status=1).stderr


def test_a_proxy_is_trusted_if_the_machine_trusts_it(ask, serve, certificate, monkeypatch):
    refusing = serve(lambda _: (403, {}, ""))
    proxy = serve(lambda url: manager([])(url.removeprefix(refusing)), certificate)
    for name, value in {"http_proxy": proxy, "CURL_CA_BUNDLE": str(certificate)}.items():
        monkeypatch.setenv(name, value)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    assert ask("capture", refusing)["nodes"] == 1


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ((401, {}, ""), "kinit"),
        ((200, {}, "a login page"), "not a ResourceManager's"),
        ((307, {"Refresh": f"1;url={API}nodes?next.refresh.interval=1"}, ""), "one ResourceManager is active"),
        ((307, {"Location": "file:///dev/null"}, ""), "file"),
    ],
)
def test_a_refusal_is_explained_and_leaves_nothing(yardage, ask, serve, tmp_path, answer, message):
    refusing = serve(lambda _: answer)
    assert message in yardage("capture", refusing, status=1).stderr
    assert list(tmp_path.iterdir()) == []
    assert ask("capture", refusing, serve(manager([])))["nodes"] == 1
