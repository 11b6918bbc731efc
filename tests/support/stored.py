"""The commands whose runs, made by earlier releases, are kept in tests/stored. They run in its `inputs` folder."""

import hashlib
import json
import shutil
from pathlib import Path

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

SECOND = "0.2.0"
"""The folder of what the second release stored. Its commands use their default transport."""
SECOND_COMMANDS = {name: text.removesuffix(" --transport memory") for name, text in COMMANDS.items()} | {
    "teach-linked": f"teach {_PAIR} Accepted --link auto",
    "teach-again": "teach teacher.ttl ../0.2.0/finished/teach/ontology.ttl Accepted",
    "align-decided": f"align {_PAIR} --decisions decisions.sssom.tsv",
    "link": f"link {_PAIR}",
    "society": "society society.toml",
}
REVIEW = "r\na\ne\nb\nArticolo and Lungo\nq\n"
JIDS = {"teacher": "ann@localhost", "learner": "bob@localhost"}
CONVERSATIONS = {
    "agents": {"teacher": "teacher.ttl Accepted --label-cap 500", "learner": "learner.ttl --guess-cap 500"},
    "agents-align": {"teacher": "teacher.ttl", "learner": "learner.ttl"},
}


def copied(root, *parts):
    """Copies the inputs and those parts of tests/stored, as if they had been made in `root`."""
    for part in ("inputs", *parts):
        shutil.copytree(Path(__file__).parents[1] / "stored" / part, root / part)
    for file in (*root.rglob("ontology.ttl"), *root.rglob("catalog-v001.xml")):
        file.write_bytes(file.read_bytes().replace(PLACE.encode(), bytes(root)))
        if (checksums := file.with_name(".checksums")).exists():
            checksums.write_text(f"{checksums.read_text()}{_digest(file)} {file.name}\n")
    for file in root.rglob("run.json"):
        manifest = json.loads(file.read_text().replace(PLACE, str(root)))
        for given in (each for files in manifest["inputs"].values() for each in files):
            if given["path"].endswith("/ontology.ttl"):
                given["sha256"] = _digest(Path(given["path"]))
        file.write_text(json.dumps(manifest, indent=2) + "\n")
    return root


def _digest(file):
    return hashlib.sha256(file.read_bytes()).hexdigest()
