"""A cluster whose servers speak TLS, set up as docs/cluster.md says."""

import os
import subprocess

from puzzlemill.scheduler.broker import CeleryApp
from tests.support.mill import Mill
from tests.support.samples import ONE_MOVE
from tests.support.services import PostgreSQL, Redis, free_port, program


def certificate(folder):
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key.pem -out cert.pem"
    names = ["-subj", "/CN=server", "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([program("openssl"), *request.split(), *names], cwd=folder, check=True, capture_output=True)
    return folder / "cert.pem", folder / "key.pem"


class SecurePostgreSQL(PostgreSQL):
    def prepare(self):
        super().prepare()
        self.certificate, key = certificate(self.folder)
        os.chown(key, self.folder.stat().st_uid, -1)
        self.command = ["postgres", "--ssl=on", f"--ssl_cert_file={self.certificate}", f"--ssl_key_file={key}"]


def test_workers_and_clients_check_certificates(tmp_path):
    trusted, key = certificate(tmp_path)
    port, secure = free_port(), ["--tls-cert-file", trusted, "--tls-key-file", key, "--tls-auth-clients", "no"]
    command = ["redis-server", "--requirepass", "secret-word", "--tls-port", str(port), *secure]
    with SecurePostgreSQL() as postgresql, Redis(password="secret-word", command=command):
        broker = f"rediss://:secret-word@127.0.0.1:{port}/0"
        database = f"{postgresql.new_database()}?sslmode=verify-full&sslrootcert={postgresql.certificate}"
        with Mill(tmp_path, database=database, broker=f"{broker}?ssl_ca_certs={trusted}") as mill:
            mill.worker()
            assert [record["length"] for record in mill.records("submit", "--board", ONE_MOVE, timeout=60)] == [1]
            assert (
                "certificate verify failed"
                in mill.run("submit", "--board", ONE_MOVE, "--broker", broker, code=2).stderr
            )
            another_host = f"{broker.replace('127.0.0.1', 'localhost')}?ssl_ca_certs={trusted}"
            assert "mismatch" in mill.run("submit", "--board", ONE_MOVE, "--broker", another_host, code=2).stderr


def test_the_host_name_is_checked_whatever_redis_py_does_by_default():
    assert CeleryApp("rediss://127.0.0.1").connection_for_read().ssl["ssl_check_hostname"] is True
