"""The meeting as docs/protocol.md describes it, by a learner that uses none of ostend's code for it."""

import base64
import hashlib
import json
import re
import zlib
from pathlib import Path

from ostend.protocols import decode, encode
from ostend.protocols.intersection import Secret, are_points, proof
from ostend.protocols.sodium import rbcl
from support.dialogues import SHARED, each, pair
from support.two_agents import Agents

PAGE = (Path(__file__).parents[2] / "docs/protocol.md").read_text("utf-8")
times = rbcl.crypto_scalarmult_ristretto255


def point(key):
    return rbcl.crypto_core_ristretto255_from_hash(hashlib.sha512(b"ostend-2 point " + key.encode()).digest())


def tag(key, evaluated):
    return hashlib.sha512(b"ostend-2 tag " + evaluated + key.encode()).digest()[:8]


def text(data):
    return base64.b64encode(data).decode()


def parts(data, size):
    data = base64.b64decode(data)
    return [data[at : at + size] for at in range(0, len(data), size)]


def test_the_documented_vector_follows_from_the_formulas_and_from_the_code():
    vector = dict(re.findall(r"^\| (\w+) \| `(\S+)` \|$", PAGE, re.MULTILINE))
    key, teachers, learners = vector["key"], bytes.fromhex(vector["t"]), bytes.fromhex(vector["l"])
    blinded = times(learners, point(key))
    assert vector["blinded"] == text(blinded) == Secret(b"l").blinded([key])
    assert vector["evaluated"] == text(times(teachers, blinded)) == Secret(b"t").evaluated(vector["blinded"])
    assert vector["tag"] == text(tag(key, times(teachers, point(key)))) == Secret(b"t").own_tags([key])
    assert vector["proof"] == proof([key])


def test_encodings_that_rfc_9496_forbids_are_refused():
    prime, number = 2**255 - 19, int.from_bytes(point("a key"), "little")
    forbidden = {"top bit": number + 2**255, "negative": prime - number, "not reduced": prime + 1, "identity": 0}
    assert are_points(text(point("a key")))
    assert [
        why for why, each in forbidden.items() if are_points(text(point("b") + each.to_bytes(32, "little")))
    ] == []


def test_another_learner_meets_our_teacher_and_reads_its_survey(tmp_path):
    kbs = pair(tmp_path, each([1, 2, 3], "i:é{n} a :Cat .") + "i:é0 a :Dog .", "i:x a :Unused .")
    teacher = Agents(tmp_path, kbs, {"outline": "none"}).teacher
    teacher.begin()

    def say(performative, **content):
        seq = teacher.last_sent.seq + 1
        message = {"version": 3, "seq": seq, "sender": "learner", "performative": performative, "content": content}
        return json.loads(encode(teacher.receive(decode(json.dumps(message)))))["content"]

    keys, secret = [f"{SHARED}é{n}" for n in (3, 9, 0, 2)], rbcl.crypto_core_ristretto255_scalar_random()
    heard = say("request", type="blinded", total=4, points=text(b"".join(times(secret, point(k)) for k in keys)))
    inverse = rbcl.crypto_core_ristretto255_scalar_invert(secret)
    own = {tag(k, times(inverse, p)): k for k, p in zip(keys, parts(heard["points"], 32), strict=True)}
    matches = {place: own[theirs] for place, theirs in enumerate(parts(heard["tags"], 8)) if theirs in own}
    listed = json.dumps(list(matches.values()), separators=(",", ":"))
    document = {
        "positions": [place - before for place, before in zip(matches, [0, *matches], strict=False)],
        "proof": hashlib.sha256(f"ostend-2 proof {listed}".encode()).hexdigest(),
    }
    assert (
        say("inform", type="shared", count=3, data=text(zlib.compress(json.dumps(document).encode())))["count"] == 3
    )
    assert say("request", type="next")["type"] == "offer-all"
    survey = json.loads(zlib.decompress(base64.b64decode(say("request", type="survey-request")["data"])))
    assert {each["entity"]["iri"][-3:]: each["subjects"] for each in survey["listings"]} == {
        "Cat": [1, 1],
        "Dog": [0],
    }
