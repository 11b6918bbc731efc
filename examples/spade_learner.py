"""A SPADE agent of one's own, with an ostend learner as one of its behaviours.

It learns a class from any ostend teacher, and then tells a colleague whether an individual is a member:

    export XMPP_PASSWORD=...
    python examples/spade_learner.py bob@example.org ann@example.org dietician.ttl

A message with the performative `query-ref` and an IRI as its body gets the answer `yes` or `no`.
"""

import argparse
import os

import spade
from spade.agent import Agent
from spade.behaviour import CyclicBehaviour
from spade.template import Template

from ostend.agents.xmpp.hosted import Learn


class Answer(CyclicBehaviour):
    """An ordinary behaviour, which runs beside the lesson."""

    def __init__(self, lesson: Learn, asker: str) -> None:
        super().__init__()
        self.lesson, self.asker = lesson, asker

    async def run(self) -> None:
        question = await self.receive(timeout=1)
        if question and question.sender.bare == self.asker:
            learned = await self.lesson.outcome()
            answer = question.make_reply()
            answer.set_metadata("performative", "inform")
            answer.body = "yes" if question.body in learned.members else "no"
            await self.send(answer)


async def main(options: argparse.Namespace) -> None:
    # SPADE's defaults would accept any certificate, and register the account if it is missing.
    agent = Agent(options.jid, os.environ["XMPP_PASSWORD"], options.port, verify_security=True)
    await agent.start(auto_register=False)

    lesson = Learn(agent, options.ontology, peer=options.teacher, keys=options.keys)
    agent.add_behaviour(lesson)
    agent.add_behaviour(
        Answer(lesson, options.asker or options.teacher), Template(metadata={"performative": "query-ref"})
    )

    learned = await lesson.outcome()
    print(f"{learned.status}: {learned.definition}", flush=True)
    await spade.wait_until_finished(agent)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for argument in ("jid", "teacher", "ontology"):
        parser.add_argument(argument)
    parser.add_argument("--asker", help="the JID whose questions are answered; by default the teacher's")
    parser.add_argument("--port", type=int, default=5222)
    parser.add_argument("--keys", help="the folder of keys, as for `ostend agent`")
    spade.run(main(parser.parse_args()))
