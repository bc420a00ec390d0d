"""Which browsers are signed in to the web page. Only a hash of each one's secret is stored."""

import secrets
from datetime import timedelta
from hashlib import sha256

from sqlalchemy import delete, insert, select

from puzzlemill.models.clock import now
from puzzlemill.models.db.database import Database
from puzzlemill.models.tables import SignInRow


class SignIns:
    def __init__(self, database: Database) -> None:
        self._database = database

    def sign_in(self, lasting: timedelta) -> str:
        """Returns the secret for the browser's cookie."""
        secret = secrets.token_hex(16)
        with self._database.write() as connection:
            connection.execute(delete(SignInRow).where(SignInRow.expires_at <= now()))
            connection.execute(
                insert(SignInRow).values(digest=_digest(secret), expires_at=now(lasting.total_seconds()))
            )
        return secret

    def is_signed_in(self, secret: str) -> bool:
        valid = select(SignInRow.digest).where(SignInRow.digest == _digest(secret), SignInRow.expires_at > now())
        return self._database.scalar(valid) is not None

    def sign_out(self, secret: str) -> None:
        with self._database.write() as connection:
            connection.execute(delete(SignInRow).where(SignInRow.digest == _digest(secret)))


def _digest(secret: str) -> str:
    return sha256(secret.encode()).hexdigest()
