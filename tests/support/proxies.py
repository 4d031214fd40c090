"""A SOCKS 5 and HTTP proxy on loopback, which carries everything to one server of the test's own."""

import select
import socket
import threading
from contextlib import contextmanager, suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer


class Carrier(BaseRequestHandler):
    def handle(self):
        client, first = self.request, self.request.recv(65536)
        if first.startswith(b"\x05"):
            client.sendall(b"\x05\x00")
            self.server.asked.append(client.recv(65536)[5:-2].decode())
            client.sendall(b"\x05\x00\x00\x01" + bytes(6))
            first = b""
        else:
            self.server.asked.append(first.split()[1].decode().split("/")[2])
        with socket.create_connection(self.server.target) as server, suppress(ConnectionError):
            server.sendall(first)
            while True:
                source = select.select([client, server], [], [])[0][0]
                if not (data := source.recv(65536)):
                    return
                (server if source is client else client).sendall(data)


@contextmanager
def proxy(target):
    """Its `asked` lists the hosts that were wanted."""
    with ThreadingTCPServer(("127.0.0.1", 0), Carrier) as server:
        server.daemon_threads, server.target, server.asked = True, target, []
        server.address = f"127.0.0.1:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
