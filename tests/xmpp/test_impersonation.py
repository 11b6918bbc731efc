"""A peer written from the Noise specification talks to a real agent, as Bob and as the thief of Ann's key."""

import asyncio
import hashlib
import json
import zlib

import pytest
from spade.message import Message as Envelope

from ostend.agents.xmpp.keys import Keyring
from ostend.protocols.codec import encode
from ostend.protocols.messages import Message, Offer
from support.agents import PATIENCE, transcript
from support.noise import Noise, parsed, public, stanza
from support.peers import peer


async def next_of(wire, kind, start=b""):
    async with asyncio.timeout(PATIENCE):
        while True:
            while not wire.heard:
                await asyncio.sleep(0.01)
            heard, data = parsed(wire.heard.pop(0).body)
            if heard == kind and data.startswith(start):
                return data[len(start) :]


def send(wire, kind, data):
    Envelope(to=wire.other, body=stanza(kind, data)).prepare(wire.client).send()


async def shake_hands(wire, noise):
    """Goes on whether or not Ann does. Gives the session's id."""
    if noise.initiates:
        send(wire, "hello", hello := noise.write())
        session = hashlib.sha256(hello).digest()[:16]
        noise.read(await next_of(wire, "answer", session))
        send(wire, "confirm", session + noise.write(b"\1"))
    else:
        noise.read(hello := await next_of(wire, "hello"))
        session = hashlib.sha256(hello).digest()[:16]
        send(wire, "answer", session + noise.write())
    return session


def offer(iri):
    return encode(Message.of(0, "teacher", Offer(iri=iri)))


@pytest.mark.slow
@pytest.mark.parametrize("initiates", [True, False], ids=["bob begins", "ann begins"])
async def test_the_thief_of_anns_key_cannot_pose_to_her_as_bob(prosody, agents, tmp_path, initiates):
    pair = agents.pair(prosody)
    ann, bob = pair.jids["learner"], pair.jids["teacher"]
    anns, bobs = Keyring(ann, tmp_path / "keys"), Keyring(bob, tmp_path / "bob")
    jids = (bob, ann) if initiates else (ann, bob)
    async with peer(prosody, bob, ann) as wire:  # The server's operator can send as Bob, so the thief can too.
        learner = pair.start("learner", "--fingerprint", bobs.fingerprint, "--open")
        await asyncio.to_thread(learner.says, "Logged in")

        thief = Noise(anns.secret, *jids, initiates=initiates, shown=public(bobs.secret))
        stolen = await shake_hands(wire, thief)
        send(wire, "verdict", stolen + thief.seal(b"\1"))
        send(wire, "sealed", stolen + thief.seal_message("thread", offer("urn:test:forged")))

        # The same steps with Bob's own secret succeed, and Ann has handled the thief's stanzas by then.
        genuine = Noise(bobs.secret, *jids, initiates=initiates)
        session = await shake_hands(wire, genuine)
        if initiates:
            assert genuine.unseal(await next_of(wire, "verdict", session)) == b"\1"
        else:
            assert genuine.read(await next_of(wire, "confirm", session)) == b"\1"
            send(wire, "verdict", session + genuine.seal(b"\1"))
        assert genuine.theirs["s"] == public(anns.secret)
        send(wire, "sealed", session + genuine.seal_message("thread", offer("urn:test:genuine")))
        reply = ""
        while not reply:  # Invitations have no message.
            part = genuine.unseal(await next_of(wire, "sealed", session))
            thread, _, reply = zlib.decompress(part[2:]).decode().partition("\n")
    assert (part[:2], thread, json.loads(reply)["seq"]) == (b"\0\1", '"thread"', 1)
    assert transcript(pair.folders["learner"])[0]["content"]["iri"] == "urn:test:genuine"
    assert learner.running
