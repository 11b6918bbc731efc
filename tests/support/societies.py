"""A small world for societies: 240 fruits with eight traits, of which two words are made."""

import json
from contextlib import contextmanager
from random import Random

from ostend.societies.running import run_society

from .requirements import program
from .runs import contents, log

FLAGS = "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update"
WORLD = "http://example.org/orchard#"
TRAITS = ("Red", "Soft", "Large", "Sour", "Round", "Waxy", "Early", "Wild")
_rng = Random(1)
FRUITS = {f"{WORLD}fruit{n:03}": {trait for trait in TRAITS if _rng.random() < 0.5} for n in range(240)}
TRUTH = {
    "Ripe": {iri for iri, traits in FRUITS.items() if {"Red", "Soft"} <= traits or {"Early", "Wild"} <= traits},
    "Sweet": {iri for iri, traits in FRUITS.items() if "Large" in traits and "Sour" not in traits},
}
KEYS = {"world": "orchard.ttl", "words": list(TRUTH), "agents": 6, "games": 600, "sample": 0.06}


def with_trait(trait):
    return {iri for iri, traits in FRUITS.items() if trait in traits}


def write_world(folder):
    lines = [f"@prefix : <{WORLD}> ."]
    for iri, traits in FRUITS.items():
        classes = ["Fruit", *sorted(traits), *(word for word in TRUTH if iri in TRUTH[word])]
        lines.append(f"<{iri}> a {', '.join(':' + name for name in classes)} .")
    (folder / "orchard.ttl").write_text("\n".join(lines))


def _toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(key)} = {_toml(each)}" for key, each in value.items()) + "}"
    return "[" + ", ".join(map(_toml, value)) + "]" if isinstance(value, list) else json.dumps(value)


def society_file(folder, **keys):
    """A key whose value is None is left out."""
    folder.mkdir(exist_ok=True)
    write_world(folder)
    table = {key: value for key, value in (KEYS | keys).items() if value is not None}
    (path := folder / "society.toml").write_text(
        "".join(f"{key} = {_toml(value)}\n" for key, value in table.items())
    )
    return path


def play(folder, **keys):
    """Runs into folder/run."""
    return run_society(society_file(folder, **keys), out=folder / "run")


def beliefs(result, word):
    return {agent["name"]: agent["words"].get(word) for agent in result["agents"]}


def comparable(folder):
    files = contents(folder)
    result = [line for line in files.pop("result.json").splitlines() if b'"seconds"' not in line]
    return {name: content for name, content in files.items() if name != ".checksums"}, result


@contextmanager
def browsing(run, tmp_path):
    """The run's page in Chromium. It must load nothing else, and raise no error."""
    from playwright.sync_api import sync_playwright

    target, faults = tmp_path / "page.html", []
    assert log("html", run, "--out", target).code == 0
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=program("chromium"), args=FLAGS.split()).new_page()
        page.on("request", lambda request: request.url.startswith(target.as_uri()) or faults.append(request.url))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.goto(target.as_uri())
        yield page
    assert faults == []
