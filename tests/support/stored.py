"""The commands whose runs, made by ostend 0.1.0, are kept in tests/stored. They run in its `inputs` folder."""

PLACE = "/stored"
"""Stands for the folder that the runs were made in."""

_PAIR = "teacher.ttl learner.ttl"
_MATCHERS = "matchers/alpha.rdf matchers/beta.rdf matchers/gamma.rdf"
COMMANDS = {
    "teach": f"teach {_PAIR} Accepted --transport memory",
    "teach-expression": f"teach {_PAIR} 'Paper and not Accepted' --link links.csv --transport memory",
    "teach-property": f"teach {_PAIR} author --link key:code=codice --transport memory",
    "teach-paper": f"teach {_PAIR} Accepted --paper --link local-name --transport memory",
    "align": f"align {_PAIR} --both-ways --transport memory",
    "learn": "learn learner.ttl --pos pos.txt --neg neg.txt",
    "interactive": "learn learner.ttl --pos pos.txt --interactive",
    "consensus": f"consensus merge {_MATCHERS}",
    "consensus-asked": f"consensus merge {_MATCHERS} --ask 6 --oracle reference.rdf",
    "consensus-model": f"consensus train {_MATCHERS} --reference reference.rdf",
    "evaluate": "evaluate matchers/alpha.rdf --reference reference.rdf",
    "scenario": "scenario scenario.toml --transport memory",
    "experiment": "experiment experiment.toml --workers 1",
}
AGENTS = {"teacher": "teacher.ttl Accepted --label-cap 500", "learner": "learner.ttl"}
ANSWERS = "n\nn\ns\nu\nn\nq\n"
