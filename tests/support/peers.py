"""An XMPP account that sends whatever a test tells it to."""

import asyncio
from contextlib import asynccontextmanager

from spade.message import Message as Envelope

from ostend.agents.xmpp.client import Client
from ostend.protocols.codec import decode, encode
from ostend.protocols.messages import Message
from support.agents import PATIENCE


class Peer:
    def __init__(self, account, other, side):
        self.other, self.side = other, side
        self.heard = []
        self.client = Client(account, [other], lambda stanza: self.heard.append(Envelope.from_node(stanza)))

    def send(self, thread, body, performative="inform"):
        envelope = Envelope(to=self.other, body=body, thread=thread, metadata={"performative": performative})
        envelope.prepare(self.client).send()

    def say(self, thread, seq, content):
        message = Message.of(seq, self.side, content)
        self.send(thread, encode(message), message.performative)

    def messages(self, thread):
        return [decode(each.body) for each in self.heard if each.body and each.thread == thread]

    async def invited(self):
        """Wait until a learner is there."""
        async with asyncio.timeout(PATIENCE):
            while not self.heard:
                await asyncio.sleep(0.01)

    async def hear(self, thread, kind):
        """The first message of that type on the thread."""
        async with asyncio.timeout(PATIENCE):
            while not (found := [each for each in self.messages(thread) if each.content.type == kind]):
                await asyncio.sleep(0.01)
        return found[0]


@asynccontextmanager
async def peer(server, jid, other, side="teacher"):
    logged_in = Peer(server.account(jid), other, side)
    try:
        await logged_in.client.log_in()
        yield logged_in
    finally:
        await logged_in.client.close(5)
