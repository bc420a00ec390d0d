"""A cluster whose servers speak TLS, set up as docs/cluster.md says."""

import subprocess

from puzzlemill.scheduler.broker import CeleryApp
from puzzlemill.worker.cluster.servers import Certificate
from tests.support.mill import Mill
from tests.support.samples import ONE_MOVE
from tests.support.services import PostgreSQL, Redis, program


def certificate(folder):
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key.pem -out cert.pem"
    names = ["-subj", "/CN=server", "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([program("openssl"), *request.split(), *names], cwd=folder, check=True, capture_output=True)
    return folder / "cert.pem", folder / "key.pem"


def test_workers_and_clients_check_certificates(tmp_path):
    trusted, key = certificate(tmp_path)
    own = Certificate(trusted.read_text(), key.read_text())
    with PostgreSQL(certificate=own, durable=False) as postgresql, Redis(certificate=own) as redis:
        broker = redis.url.replace("redis://", "rediss://")
        database = f"{postgresql.new_database()}?sslmode=verify-full&sslrootcert={trusted}"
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
