"""Invites, and the guests who came by them. They stay out of the log, which may be copied."""

import hashlib
import secrets
import time
import uuid
from collections.abc import Iterable
from dataclasses import dataclass

import sqlalchemy as sa

from tertulia.errors import NotFound
from tertulia.store.schema import guests, invites
from tertulia.store.store import Store

_SECRET_BYTES = 24
_INVALID = "This invite has been revoked or used up, or its link is cut short. Ask for a new one."


@dataclass(frozen=True)
class Invite:
    id: str
    room: str
    secret: str
    created: float


@dataclass(frozen=True)
class Guest:
    room: str
    human: str
    invite: str


class Invites:
    def __init__(self, store: Store) -> None:
        self._transact, self._read = store.transact, store.read

    async def create(self, room: str) -> Invite:
        invite = Invite(uuid.uuid4().hex, room, secrets.token_urlsafe(_SECRET_BYTES), time.time())
        await self._transact(lambda c: c.execute(invites.insert().values(vars(invite))))
        return invite

    async def find(self, secret: str) -> Invite:
        for invite in await self._invites(invites.c.secret == secret):
            return invite
        raise NotFound(_INVALID)

    async def of(self, room: str) -> list[Invite]:
        return await self._invites(invites.c.room == room)

    async def revoke(self, room: str, invite: str) -> None:
        delete = invites.delete().where(invites.c.room == room, invites.c.id == invite)
        if not await self._transact(lambda c: c.execute(delete).rowcount):
            raise NotFound("This room has no such invite. It may be revoked already.")

    async def admit(self, invite: Invite, human: str) -> str:
        """Adds a guest and returns their token. Only its hash is kept."""
        token = secrets.token_urlsafe(_SECRET_BYTES)

        def work(connection: sa.Connection) -> None:
            if not connection.scalar(sa.select(invites.c.id).where(invites.c.id == invite.id)):
                raise NotFound(_INVALID)
            row = {"token_hash": _hash(token), "invite": invite.id, "human": human}
            connection.execute(guests.insert().values(row))

        await self._transact(work)
        return token

    async def link_for(self, room: str, human: str) -> str:
        """A secret with which this guest can come in once, on another device."""
        for guest in await self._guests((invites.c.room == room) & (guests.c.human == human)):
            (invite,) = await self._invites(invites.c.id == guest.invite)
            return await self.admit(invite, human)
        raise NotFound("That person is no guest here now. Send them an invite.")

    async def redeem(self, secret: str) -> str:
        """Swaps the secret from `link_for` for a new token, as browser history keeps links."""
        token = secrets.token_urlsafe(_SECRET_BYTES)
        swap = guests.update().where(guests.c.token_hash == _hash(secret))
        if not await self._transact(
            lambda c: c.execute(swap.values(token_hash=_hash(token))).rowcount
        ):
            raise NotFound(_INVALID)
        return token

    async def bearers(self, tokens: Iterable[str]) -> list[Guest]:
        return await self._guests(guests.c.token_hash.in_(map(_hash, tokens)))

    async def guests_of(self, room: str) -> list[Guest]:
        return await self._guests(invites.c.room == room)

    async def _invites(self, condition: sa.ColumnElement[bool]) -> list[Invite]:
        query = invites.select().where(condition).order_by(invites.c.created)
        return await self._read(lambda c: [Invite(*row) for row in c.execute(query)])

    async def _guests(self, condition: sa.ColumnElement[bool]) -> list[Guest]:
        query = sa.select(invites.c.room, guests.c.human, invites.c.id).join_from(guests, invites)
        return await self._read(lambda c: [Guest(*r) for r in c.execute(query.where(condition))])


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
