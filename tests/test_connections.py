"""Requests over real sockets: TLS, tunnels, odd servers, and connections that are used again."""

import base64
import gzip
import json
import socket
import socketserver
import ssl
import subprocess
import threading
from contextlib import suppress

import pytest
from support.quiz import quiz

BODY = json.dumps({"choices": [{"message": {"content": "Answer: A"}, "finish_reason": "stop"}]}).encode()
PACKED = gzip.compress(BODY)
WHOLE = b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%b" % (len(BODY), BODY)
ONE_AT_A_TIME = "model.update(model='m', batch_size=1)"


def read_request(file):
    head = b""
    while (line := file.readline()).strip():
        head += line
    file.read(int(head.lower().partition(b"content-length:")[2].partition(b"\r")[0] or 0))
    return head


@pytest.fixture
def listen():
    """`listen(handle)` serves each connection's socket in a thread, and returns the port."""
    servers = []

    def start(handle):
        servers.append(socketserver.ThreadingTCPServer(("127.0.0.1", 0), lambda client, *_: handle(client)))
        servers[-1].daemon_threads = True
        threading.Thread(target=servers[-1].serve_forever, args=(0.01,), daemon=True).start()
        return servers[-1].server_address[1]

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.mark.parametrize(
    ("response", "connections"),
    [
        (WHOLE, 1),
        (b"HTTP/1.1 100 Continue\r\n\r\n" + WHOLE, 1),
        (b"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\nContent-Length: %d\r\n\r\n%b" % (len(PACKED), PACKED), 1),
        (WHOLE.replace(b"OK\r\n", b"OK\r\nConnection: close\r\n"), 4),
        (b"HTTP/1.0 200 OK\r\n\r\n" + BODY, 4),
    ],
)
def test_a_connection_is_used_again_where_the_server_allows_it(bench, listen, response, connections):
    opened = []

    def handle(client):
        opened.append(file := client.makefile("rb"))
        while read_request(file):
            client.sendall(response)
            if connections > 1:
                return

    run = bench(quiz(bench, f"http://127.0.0.1:{listen(handle)}", 4, ONE_AT_A_TIME), "--debug")
    assert (run.row()["value"], run.row()["failed"]) == (25, 0) and " 0 errors" in run.stderr
    assert connections <= len(opened) <= connections + 3  # the look-ups before the run have their own


def test_a_server_that_speaks_no_http_is_named(bench, listen):
    port = listen(lambda client: (read_request(client.makefile("rb")), client.sendall(b"SSH-2.0-x\r\n\r\n")))
    assert "not HTTP" in bench(quiz(bench, f"http://127.0.0.1:{port}", 1), status=1).stderr


def test_tls_is_verified_also_through_a_proxys_tunnel(bench, listen):
    make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem"
    names = ["-subj", "/CN=127.0.0.1", "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*make.split(), *names], cwd=bench.folder, check=True, capture_output=True)
    context, tunnels, heads = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), [], []
    context.load_cert_chain(bench.folder / "cert.pem", bench.folder / "key.pem")

    def secure(client):
        with suppress(OSError), context.wrap_socket(client, server_side=True) as wrapped:
            file = wrapped.makefile("rb")
            while head := read_request(file):
                heads.append(head)
                wrapped.sendall(WHOLE)

    def pass_on(source, target):
        with suppress(OSError):
            while data := source.recv(2**16):
                target.sendall(data)

    def tunnel(client):
        tunnels.append(read_request(client.makefile("rb")))
        with socket.create_connection(("127.0.0.1", port)) as far:
            client.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            threading.Thread(target=pass_on, args=(far, client), daemon=True).start()
            pass_on(client, far)

    port = listen(secure)
    config = quiz(bench, f"https://127.0.0.1:{port}", 4, ONE_AT_A_TIME)
    assert "SSL_CERT_FILE" in bench(config, status=1).stderr
    env = {"SSL_CERT_FILE": "cert.pem", "https_proxy": f"http://me:word@127.0.0.1:{listen(tunnel)}", "no_proxy": ""}
    assert bench(config, env=env).row()["value"] == 25
    login = base64.b64encode(b"me:word")
    assert all(head.startswith(b"CONNECT") and login in head for head in tunnels) and tunnels
    assert heads[-1].startswith(b"POST /v1/chat/completions ") and login not in b"".join(heads)


def test_a_plain_proxy_gets_its_login_with_every_request(bench, serve):
    proxy = serve()
    env = {"http_proxy": proxy.url.replace("//", "//me:word@"), "no_proxy": ""}
    bench(quiz(bench, serve(), 4, ONE_AT_A_TIME), env=env)
    assert [asked.headers["Proxy-Authorization"] for asked in proxy.asked] == ["Basic bWU6d29yZA=="] * 4
