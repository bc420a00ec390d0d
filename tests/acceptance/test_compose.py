"""docker-compose.yml, without a Docker engine: Compose resolves it, and its commands run natively."""

import os
import re
import shutil
import subprocess

import pytest
import yaml

from tests.mill import COMMAND, EXAMPLES, ROOT, Mill
from tests.services import MissingService, PostgreSQL, Redis, postgresql_program, until

SECRETS = {"POSTGRES_PASSWORD": "pg-secret", "REDIS_PASSWORD": "redis-secret"}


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


def test_passwords_must_come_from_the_environment():
    done = compose_config({})
    assert done.returncode
    assert "_PASSWORD" in done.stderr


def test_ports_are_on_loopback_and_workers_can_be_scaled(services):
    ports = [port for service in services.values() for port in service.get("ports", [])]
    assert {port["host_ip"] if isinstance(port, dict) else port.split(":")[0] for port in ports} == {"127.0.0.1"}
    assert not {"ports", "container_name"} & set(services["worker"])
    assert re.search(r"^USER puzzlemill$", (ROOT / "Dockerfile").read_text(), re.MULTILINE)


def test_the_services_own_commands_make_a_healthy_cluster(services, tmp_path):
    created = services["postgres"]["environment"]
    with (
        PostgreSQL(password=created["POSTGRES_PASSWORD"], command=services["postgres"]["command"]) as postgresql,
        Redis(password=SECRETS["REDIS_PASSWORD"], command=services["redis"]["command"]) as redis,
        Mill(tmp_path) as mill,
    ):
        assert created["POSTGRES_USER"] == postgresql.user
        postgresql.new_database(created["POSTGRES_DB"])
        for name, value in services["worker"]["environment"].items():
            address = value.replace("postgres:5432", f"127.0.0.1:{postgresql.port}")
            mill.environment[name] = address.replace("redis:6379", f"127.0.0.1:{redis.port}")

        def healthy(service, *address):
            _, name, *arguments = services[service]["healthcheck"]["test"]
            found = COMMAND if name == "puzzlemill" else postgresql_program(name)
            environment = services[service]["environment"] | mill.environment
            return not subprocess.run(
                [found, *address, *arguments], env=environment, capture_output=True, check=False
            ).returncode

        assert healthy("postgres", "--port", str(postgresql.port))
        assert healthy("redis", "-p", str(redis.port))
        assert not healthy("worker")
        mill.start(*services["worker"]["command"][1:])
        until(lambda: healthy("worker"))
        assert {record["status"] for record in mill.records("submit", EXAMPLES / "tiles")} == {"solved"}
