"""Sessions on a read-only snapshot in this process's memory. No SQL reaches the platform."""

import asyncio
import contextlib
import re
from collections.abc import AsyncIterator, Iterator
from typing import Any

from sqlalchemy import create_engine, event
from sqlalchemy.orm import Session
from sqlalchemy.pool import StaticPool

from open_webui._standin import platform
from open_webui._standin.tables import Base


def _snapshot() -> Any:
    """Each table is fetched when a statement first names it."""
    options = {"check_same_thread": False}
    snapshot = create_engine("sqlite://", poolclass=StaticPool, connect_args=options)
    Base.metadata.create_all(snapshot)
    unfetched = dict(Base.metadata.tables)

    def fetch(connection: Any, cursor: Any, statement: str, *_: object) -> None:
        for name in unfetched.keys() & re.findall(r"\w+", statement.lower()):
            rows = platform.call("database.table", name=name)
            table = unfetched.pop(name)
            cursor.execute("PRAGMA query_only = OFF")
            if rows:
                connection.execute(table.insert(), rows)
                cursor.connection.commit()
            cursor.execute("PRAGMA query_only = ON")

    event.listen(snapshot, "before_cursor_execute", fetch)
    return snapshot


@contextlib.contextmanager
def get_db_context(db: object = None) -> Iterator[Session]:
    snapshot = _snapshot()
    try:
        with Session(snapshot) as session:
            yield session
    finally:
        snapshot.dispose()


get_db = get_db_context


class _AsyncSession:
    """SQLAlchemy's own needs an asynchronous driver, and a thread does as well."""

    def __init__(self, session: Session) -> None:
        self._session = session

    def __getattr__(self, name: str) -> Any:
        method = getattr(self._session, name)
        if name in ("add", "add_all", "query"):
            return method
        return lambda *arguments, **options: asyncio.to_thread(method, *arguments, **options)


@contextlib.asynccontextmanager
async def get_async_db_context(db: object = None) -> AsyncIterator[_AsyncSession]:
    with get_db_context() as session:
        yield _AsyncSession(session)


get_async_db = get_async_db_context
