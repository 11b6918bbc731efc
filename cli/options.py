"""Options that several commands share, and how a command ends."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from ..tables.sources import is_database_url

if TYPE_CHECKING:
    from ..agents.settings import Settings
    from ..ontologies.knowledge_base import KnowledgeBase

F = TypeVar("F", bound=Callable[..., Any])


class _Path(click.Path):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        """A database's URL stays text where data is read, since a Path would merge its slashes."""
        if not is_database_url(value):
            return super().convert(value, param, ctx)
        if param and param.name not in _DATA:
            self.fail("a database can only be a side's data, and is never written to", param, ctx)
        return value


_DATA = ("teacher", "learner", "teacher_file", "learner_file", "ontology", "ontologies", "file", "files")
PATH = _Path(path_type=Path, readable=False)  # The readers say what is wrong with a file, in one line.
UNFINISHED = ("approximate", "budget", "stalled", "inexpressible")


_GROUPS = {
    "Matching individuals": "link open_names least_shared most_shared allow_values",
    "Questions": "judge ask name threshold max_labels max_rounds examples questions",
    "Searching for definitions": "language time_limit method paper proposers selector exact",
    "Loading": "file teacher_file learner_file columns encoding "
    "reasoner type_properties subclass_properties fetch_imports cache",
    "Connecting": "transport jid server password_file ca_file "
    "peer fingerprint keys unsealed stay timeout connect_timeout",
    "Running": "out seed as_json help",
}


class Command(click.Command):
    """Its help lists its own options first, and then those that commands share, under headings."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        headings = {name: heading for heading, names in _GROUPS.items() for name in names.split()}
        sections: dict[str, list[tuple[str, str]]] = {heading: [] for heading in ("Options", *_GROUPS)}
        for each in self.get_params(ctx):
            if isinstance(each, click.Option) and (record := each.get_help_record(ctx)):
                sections[headings.get(each.name or "", "Options")].append(record)
        for heading, records in sections.items():
            if records:
                with formatter.section(heading):
                    formatter.write_dl(records)


def combined(*options: Callable[[Any], Any]) -> Callable[[F], F]:
    def decorate(function: F) -> F:
        for option in reversed(options):
            function = option(function)
        return function

    return decorate


def choice(*values: str) -> click.Choice[str]:
    return click.Choice(values, case_sensitive=False)


def _written(folder: Path | None) -> tuple[int, int] | None:
    """Tells one writing of the folder's result.json from the next."""
    with suppress(OSError):
        return folder and ((found := (folder / "result.json").stat()).st_ino, found.st_mtime_ns)


def _note_written(context: click.Context, _option: click.Parameter, folder: Path | None) -> Path | None:
    context.meta["ostend.written"] = _written(folder)
    return folder


out = click.option(
    "--out",
    type=PATH,
    callback=_note_written,
    metavar="DIR",
    help="Write the run to this folder, or resume the one in it.",
)
seed = click.option(
    "--seed", type=click.IntRange(0), default=0, metavar="N", help="Seed of every random choice (0)."
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print result.json, and nothing else.")
output = combined(out, seed, as_json)


def _joined_links(_context: click.Context, _option: click.Parameter, texts: tuple[str, ...]) -> str:
    from ..alignments.links import joined_links

    return joined_links(texts)


class _Unsplit(click.types.StringParamType):
    envvar_list_splitter = "\n"  # A path or a label may hold spaces.


link = click.option(
    "--link",
    type=_Unsplit(),
    multiple=True,
    callback=_joined_links,
    metavar="MODE",
    help="How individuals are matched: iri (the default), local-name, auto, key:TEACHER_PROPERTY=LEARNER_PROPERTY "
    "(repeatable; loose-key: also ignores punctuation and accents), or a file of links.",
)


def transport_by_default(default: str) -> Callable:
    return click.option(
        "--transport",
        type=choice("xmpp", "memory"),
        default=default,
        help=f"Talk through an embedded XMPP server, or in memory with no server. Default: {default}.",
    )


transport = transport_by_default("xmpp")


def _column_kinds(_context: click.Context, _option: click.Parameter, texts: tuple[str, ...]) -> dict[str, str]:
    parts = [text.rpartition("=") for text in texts]
    if not all(name for name, _, _ in parts):
        raise click.BadParameter("write it as COLUMN=KIND, such as zip=text")
    return {name: kind for name, _, kind in parts}


loading = combined(
    click.option(
        "--column",
        "columns",
        multiple=True,
        callback=_column_kinds,
        metavar="COLUMN=KIND",
        help="Take a table's column for a key, category, text, number, decimal-point, decimal-comma, "
        "date, day-first, month-first or link:TABLE, or ignore it. Repeatable.",
    ),
    click.option("--encoding", metavar="NAME", help="The encoding of a table's text, if it is guessed wrong."),
    click.option("--reasoner", type=choice("hermit"), help="Add what HermiT entails before learning. Needs Java."),
    click.option(
        "--type-property",
        "type_properties",
        multiple=True,
        metavar="PROPERTY",
        help="Read this property as rdf:type too; Wikidata's P31 always is. Repeatable.",
    ),
    click.option(
        "--subclass-property",
        "subclass_properties",
        multiple=True,
        metavar="PROPERTY",
        help="Read this property, such as skos:broader, as rdfs:subClassOf too. Repeatable.",
    ),
    click.option("--fetch-imports", is_flag=True, help="Download the imports that are not found locally."),
    click.option(
        "--cache/--no-cache", default=True, help="Reuse an earlier load of the same content (the default)."
    ),
)
searching = combined(
    click.option(
        "--language",
        type=choice("alc", "full"),
        default="full",
        help="full (the default) adds inverse properties, counts and values to ALC.",
    ),
    click.option(
        "--time-limit", type=float, metavar="SECONDS", help="Stop with the best so far, this long after loading."
    ),
    click.option(
        "--method",
        type=choice("default", "yinyang", "beam", "paper"),
        help="Search with every proposer (the default), or with YinYang or the beam alone, in the given "
        "--language. paper keeps to ALC.",
    ),
    click.option("--paper", is_flag=True, help="Run the 2006 method, unimproved. The same as --method paper."),
    click.option(
        "--proposer",
        "proposers",
        multiple=True,
        metavar="PART",
        help="A source of candidate definitions, in place of the method's: default, a built-in one, "
        "module:name or an entry point. Repeatable.",
    ),
    click.option("--selector", metavar="PART", help="What chooses among the candidates: score, or your own."),
)
questions = click.option(
    "--questions",
    metavar="PART",
    help="Ask where rival definitions disagree (committee, the default), at random, or in your own way.",
)
learning = combined(searching, questions)
threshold = click.option(
    "--threshold",
    type=float,
    metavar="RATE",
    help="The shortfall in precision and recall to tolerate; 0 checks every member. "
    "Default: 0.05 for one class; for an alignment, the noise found in the data.",
)
max_labels = click.option("--max-labels", type=int, metavar="N", help="Take at most this many labels for a class.")
inquiry = combined(
    threshold,
    max_labels,
    click.option("--max-rounds", type=int, metavar="N", help="Stop a class after this many rounds (100)."),
)
overlap_bounds = combined(
    click.option("--least-shared", type=int, metavar="N", help="Give no label unless N individuals are shared."),
    click.option("--most-shared", type=int, metavar="N", help="Give no label if more than N are shared."),
)
meeting = combined(
    click.option(
        "--open",
        "open_names",
        is_flag=True,
        help="Name individuals in the open, with no private meeting first, as simple peers and --paper do.",
    ),
    overlap_bounds,
)
examples = click.option(
    "--examples",
    type=choice("chosen", "random"),
    default="chosen",
    help="The teacher opens with varied members and near misses (the default), or at random.",
)
more_files = combined(
    *(
        click.option(
            f"--{side}-file", type=PATH, multiple=True, metavar="FILE", help=f"A further file of the {side}'s."
        )
        for side in ("teacher", "learner")
    )
)
allow_values = click.option(
    "--allow-values",
    is_flag=True,
    help="Teach data properties too. In an alignment the learner then sees the shared individuals' values.",
)
compare_values = click.option(
    "--allow-values/--no-values", "allow_values", default=None, help="Compare data values too (the default)."
)
revise = click.option(
    "--revise",
    is_flag=True,
    help="Replace the learner's own definition of the taught class, in the copy, and add none beside it.",
)
explain = click.option(
    "--explain", multiple=True, metavar="INDIVIDUAL", help="Say why it is a member of the learned class, or is not."
)


def _judge(_context: click.Context, _option: click.Parameter, name: str | None) -> Any:
    if name is None:
        return None
    from ..base import plugins
    from ..reports.interactive.judge import TerminalJudge

    return plugins.load("judges", name, {"terminal": TerminalJudge()})


judge = combined(
    click.option(
        "--judge",
        callback=_judge,
        metavar="PART",
        help="Who answers: terminal, or your own function as module:name.",
    ),
    click.option("--ask", type=click.IntRange(1), metavar="N", help="Take at most N answers from the judge."),
)


def _rewrites(_context: click.Context, _option: click.Parameter, texts: tuple[str, ...]) -> dict[str, str]:
    parts = [text.partition("=") for text in texts]
    if any(not old or not new for old, _, new in parts):
        raise click.BadParameter("write it as OLD=NEW, such as 'http://confof#=http://confOf#'")
    return {old: new for old, _, new in parts}


rewrite = click.option(
    "--rewrite",
    "rewrites",
    multiple=True,
    callback=_rewrites,
    metavar="OLD=NEW",
    help="Read IRIs that start with OLD as starting with NEW. Repeatable.",
)


def settings_from(options: Mapping[str, Any]) -> "Settings":
    """From whichever of the options above a command has."""
    from ..agents.settings import Settings

    given = {name: options[name] for name in Settings.__dataclass_fields__ if options.get(name) is not None}
    if options.get("paper") and given.setdefault("method", "paper") != "paper":
        raise click.UsageError(f"--paper and --method {given['method']} are different methods; give one of them")
    return Settings(**given)


def loading_from(options: Mapping[str, Any]) -> dict[str, Any]:
    """The keyword arguments of `load`. A property that is named for two sides need only be on one."""
    names = ("reasoner", "type_properties", "subclass_properties", "fetch_imports", "cache", "columns", "encoding")
    one_side = click.get_current_context().command.name in ("learn", "teacher", "learner")
    return {name: options[name] for name in names if name in options} | {"lenient_names": not one_side}


def check_explained(kb: "KnowledgeBase", names: Iterable[str]) -> None:
    """A mistyped name should fail before the learning, not after it."""
    for name in names:
        kb.vocabulary.find(name, "individual")


def finish(result: Mapping[str, Any], as_json: bool, show: Callable[[], None]) -> None:
    """Print result.json or the readable summary, and exit with 3 if the status is short of agreement."""
    from ..runs.folder import to_json

    if as_json:
        click.echo(to_json(result).encode(), nl=False)  # JSON is UTF-8 in any locale.
    else:
        show()
        context = click.get_current_context()
        if (before := context.meta.get("ostend.written")) and before == _written(context.params.get("out")):
            click.echo("That was an earlier run, and it is left as it is. To compute it again, use another --out.")
    if result.get("status") in UNFINISHED:
        raise click.exceptions.Exit(3)
