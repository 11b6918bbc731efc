"""ostend's roles as behaviours of plain SPADE agents."""

import asyncio
import sys

import pytest
from spade.agent import Agent

from ostend.agents import teach
from ostend.agents.xmpp.hosted import Learn, Teach
from ostend.base.errors import OstendError
from support.agents import DIETICIAN, OWNER, PATIENCE
from support.peers import peer


@pytest.mark.slow
async def test_the_example_learns_from_the_command_and_then_answers(prosody, agents, tmp_path, pytestconfig):
    pair, asker = agents.pair(prosody, teaches=(OWNER, "HighQuality")), prosody.register("asker")
    jid = pair.jids["learner"]
    example = agents.run(
        *(
            sys.executable,
            pytestconfig.rootpath / "examples/spade_learner.py",
            jid,
            pair.jids["teacher"],
            DIETICIAN,
        ),
        *("--port", prosody.port, "--asker", asker, "--keys", tmp_path / "keys"),
        XMPP_PASSWORD=prosody.passwords[jid],
        SSL_CERT_FILE=str(prosody.ca_file),
        TMPDIR=str(tmp_path),
    )
    pair.start("teacher").succeeds()
    expected = teach(OWNER, DIETICIAN, "HighQuality", transport="memory")
    async with peer(prosody, asker, jid) as colleague, asyncio.timeout(PATIENCE):
        for name in (expected.members[0], "urn:test:stranger"):
            colleague.send("question", name, "query-ref")
        while len(colleague.heard) < 2 and example.running:
            await asyncio.sleep(0.02)
    assert [each.body for each in colleague.heard] == ["yes", "no"], example.stderr
    assert example.stdout == f"agreed: {expected.definition}\n"


@pytest.fixture
async def hosts(prosody, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(prosody.ca_file))
    loop, policy, agents = asyncio.get_running_loop(), asyncio.get_event_loop_policy(), []
    for jid in map(prosody.register, ("teacher", "learner")):
        agents.append(Agent(jid, prosody.passwords[jid], prosody.port, verify_security=True))
        agents[-1].set_loop(loop)  # SPADE's container keeps the first loop that it saw.
        asyncio.set_event_loop_policy(policy)
        asyncio.set_event_loop(loop)
        await agents[-1].start(auto_register=False)
    yield agents
    for agent in agents:
        await agent.stop()


@pytest.mark.slow
async def test_a_stopped_lesson_is_resumed_between_two_hosts(hosts, tmp_path):
    teacher, learner = hosts

    def add_teaching():
        teaching = Teach(teacher, OWNER, "HighQuality", peer=learner.jid.bare, keys=tmp_path, out=tmp_path / "run")
        teacher.add_behaviour(teaching)
        return teaching

    async with asyncio.timeout(PATIENCE):
        stopped = add_teaching()
        teacher.remove_behaviour(stopped)
        with pytest.raises(OstendError, match="was stopped"):
            await stopped.outcome()
        learning = Learn(learner, DIETICIAN, peer=teacher.jid.bare, keys=tmp_path)
        learner.add_behaviour(learning)
        taught, learned = await asyncio.gather(add_teaching().outcome(), learning.outcome())
    assert (taught.to_json()["status"], learned.status) == ("agreed", "agreed")
