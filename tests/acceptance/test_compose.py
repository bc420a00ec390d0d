"""docker-compose.yml, without a Docker engine: Compose resolves it, and its commands run natively."""

import os
import re
import shutil
import subprocess
import sys

import pytest
import yaml

from tests.support.browser import fetch
from tests.support.mill import COMMAND, EXAMPLES, ROOT, Mill
from tests.support.services import MissingService, PostgreSQL, Redis, free_port, postgresql_program, until

SECRETS = {
    "POSTGRES_PASSWORD": "pg-secret",
    "REDIS_PASSWORD": "redis-secret",
    "PUZZLEMILL_TOKEN": "a-token-for-the-page",
}


def compose_config(environment):
    """Run in another project folder, so that a developer's own .env is not read."""
    for command in (["docker", "compose"], ["docker-compose"]):
        if (
            shutil.which(command[0])
            and not subprocess.run([*command, "version"], capture_output=True, check=False).returncode
        ):
            command += ["--project-directory", ROOT / "tests", "--file", ROOT / "docker-compose.yml", "config"]
            inherited = {name: os.environ[name] for name in ("PATH", "HOME")}
            return subprocess.run(command, env=inherited | environment, capture_output=True, text=True, check=False)
    raise MissingService("Docker Compose is not installed")


@pytest.fixture(scope="module")
def services():
    done = compose_config(SECRETS)
    assert done.returncode == 0, done.stderr
    return yaml.safe_load(done.stdout)["services"]


@pytest.mark.parametrize("missing", SECRETS)
def test_secrets_must_come_from_the_environment(missing):
    done = compose_config({name: value for name, value in SECRETS.items() if name != missing})
    assert done.returncode
    assert missing in done.stderr


def test_ports_are_on_loopback_and_workers_can_be_scaled(services):
    ports = [port for service in services.values() for port in service.get("ports", [])]
    assert {port["host_ip"] if isinstance(port, dict) else port.split(":")[0] for port in ports} == {"127.0.0.1"}
    assert not {"ports", "container_name"} & set(services["worker"])
    assert re.search(r"^USER puzzlemill$", (ROOT / "Dockerfile").read_text(), re.MULTILINE)


def test_the_services_own_commands_make_a_healthy_cluster(services, tmp_path):
    created = services["postgres"]["environment"]
    database, *database_options = services["postgres"]["command"]
    broker, *broker_options = services["redis"]["command"]
    assert (database, broker) == ("postgres", "redis-server")
    with (
        PostgreSQL(password=created["POSTGRES_PASSWORD"], arguments=database_options, durable=False) as postgresql,
        Redis(arguments=broker_options) as redis,
        Mill(tmp_path) as mill,
    ):
        assert created["POSTGRES_USER"] == postgresql.user
        postgresql.new_database(created["POSTGRES_DB"])
        port = free_port()
        on_loopback = {
            "postgres:5432": f"127.0.0.1:{postgresql.port}",
            "redis:6379": f"127.0.0.1:{redis.port}",
            "0.0.0.0": "127.0.0.1",
            "8000": str(port),
        }

        def native(text):
            return re.sub("|".join(map(re.escape, on_loopback)), lambda match: on_loopback[match[0]], text)

        assert services["worker"]["environment"].items() <= services["web"]["environment"].items()
        mill.environment |= {name: native(value) for name, value in services["web"]["environment"].items()}

        def healthy(service, *address):
            _, name, *arguments = map(native, services[service]["healthcheck"]["test"])
            found = {"puzzlemill": COMMAND, "python": sys.executable}.get(name) or postgresql_program(name)
            environment = services[service]["environment"] | mill.environment
            return not subprocess.run(
                [found, *address, *arguments], env=environment, capture_output=True, check=False
            ).returncode

        assert healthy("postgres", "--port", str(postgresql.port))
        assert healthy("redis", "-p", str(redis.port))
        assert not healthy("worker")
        assert not healthy("web")
        for service in ("worker", "web"):
            mill.start(*map(native, services[service]["command"][1:]))
        until(lambda: healthy("worker") and healthy("web"))
        assert {record["status"] for record in mill.records("submit", EXAMPLES / "tiles")} == {"solved"}
        page = f"http://127.0.0.1:{port}/batches/1"
        assert fetch(page)[0] == 401
        assert "fifteen.txt" in fetch(page, Authorization=f"Bearer {SECRETS['PUZZLEMILL_TOKEN']}")[1]
