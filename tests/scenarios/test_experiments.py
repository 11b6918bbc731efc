import csv
import json
import multiprocessing
import os
import re
import signal
import socket
import subprocess
import sys
import threading
import time
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import psutil
import pytest
from distributed import LocalCluster

from ostend.base.errors import InputError, OstendError
from ostend.learner.classes import ClassLearner
from ostend.learner.fits import Fit
from ostend.ontologies.model.concepts import And, Named, OneOf
from ostend.reports.results.experiments import show_experiment
from ostend.scenarios import run_experiment
from ostend.scenarios.catalogue import SHIPPED
from ostend.scenarios.experiments import workers
from ostend.scenarios.experiments.design import Design
from ostend.scenarios.experiments.figures import curve, figure_files, figures
from ostend.scenarios.experiments.problems import problems_of
from ostend.scenarios.experiments.schema import TrialResult
from ostend.scenarios.experiments.summaries import cells_of, comparison_rows, mean_with_band, summary_rows
from ostend.scenarios.experiments.tables import csv_files, latex_files
from ostend.scenarios.experiments.trials import Trial, run_trial, settings_of, sides_of
from ostend.societies.running import run_society
from ostend.societies.toml_files import read_toml

PLAIN = Design(scenarios=["pets.toml"]).conditions()[0]
SWEEP = '[sweep]\nAgents = [2, 4]\nwords = [["Bird", "Small"]]\nheld-out = 0.3'


def spec(pets, text):
    path = pets.parent / "sweep.toml"
    path.write_text(f'scenarios = "pets.toml"\nfigures = "png"\n{text}')
    return path


def society(pets, text):
    (pets.parent / "few.toml").write_text('world = "zoo.ttl"\nwords = "Bird"\nagents = 2\ngames = 40')
    path = pets.parent / "societies.toml"
    path.write_text(f'society = "few.toml"\nseeds = 2\nfigures = "svg"\nplot = []\n{text}')
    return path


def runs(folder):
    with (folder / "runs.csv").open() as file:
        return [{key: cell for key, cell in row.items() if key != "seconds"} for row in csv.DictReader(file)]


def trial(seed=0, **changes):
    return Trial(1, "pets:pets", "Pet", PLAIN | changes, seed)


@pytest.fixture
def problem(pets):
    return problems_of(["pets.toml"], pets.parent, print)["pets:pets"]


def test_a_noisy_teacher_has_a_fixed_set_of_flipped_labels(problem):
    first, again, other = (sides_of(problem, trial(seed, noise=0.1)) for seed in (0, 0, 1))
    assert (first.truth & ~first.taught).sum() == (first.taught & ~first.truth).sum() == 2
    assert np.array_equal(first.taught, again.taught) and not np.array_equal(first.taught, other.taught)
    assert np.array_equal(first.taught, sides_of(problem, trial(noise=0.1, shared=0.5, missing=0.5)).taught)


def test_a_definition_is_scored_against_the_class_before_the_flips_too(problem):
    final = run_trial(problem, trial(noise=0.1)).final
    assert (final["definition"], final["f1"], final["true_f1"]) == ("Mammal and Small", 0.9, 1)
    assert final["status"] != "agreed"


def test_each_dimension_reaches_the_dialogue(problem):
    def final(**changes):
        return run_trial(problem, trial(**changes)).final

    assert (final()["status"], final()["true_f1"]) == ("agreed", 1)
    assert (final(max_labels=4)["status"], final(max_labels=4)["labels"]) == ("budget", 4)
    assert final(shared=0.2)["labels"] <= 16 < final()["labels"]
    assert final(missing=0.4)["f1"] < 1
    assert final(learner="paper")["labels"] < final()["labels"]
    assert final(noise=0.1, threshold=0.3)["status"] == "agreed"
    settings = settings_of(PLAIN | {"examples": "random", "questions": "random", "language": "alc"}, "iri", 0)
    assert (settings.examples, settings.questions, settings.language) == ("random", "random", "alc")


def test_an_alignment_step_gives_every_class_and_generated_data_a_class_for_each_seed(tmp_path):
    academic, generated = problems_of(["academic", "generated"], tmp_path, print).values()
    assert len(academic.targets) == 20
    assert len({generated.members("random class", seed).tobytes() for seed in range(3)}) == 3


@pytest.mark.slow
def test_a_sweep_writes_a_row_for_each_run_and_keeps_going_after_failures(pets, tmp_path):
    out = tmp_path / "out"
    result = run_experiment(spec(pets, "seeds = [3, 5]\nshared = [1, 0.001]"), out, workers=1)
    rows = runs(out)
    assert [(row["shared"], row["seed"], row["status"]) for row in rows] == [
        ("1.0", "3", "agreed"),
        ("1.0", "5", "agreed"),
        ("0.001", "3", "failed"),
        ("0.001", "5", "failed"),
    ]
    assert result["errors"] == {rows[2]["error"]: 2} and "no member" in rows[2]["error"]
    assert (out / "curves.png").read_bytes().startswith(b"\x89PNG")
    with pytest.raises(InputError, match=r"holds another run \(it differs in: seeds\)"):
        run_experiment(spec(pets, "seeds = 9\nshared = [1, 0.001]"), out)


@pytest.mark.slow
def test_a_killed_worker_costs_one_run_which_a_resume_tries_again(pets, tmp_path):
    others = set(multiprocessing.active_children())

    def kill_the_worker(done, _):
        if done == 1:
            (worker,) = set(multiprocessing.active_children()) - others
            os.kill(worker.pid, signal.SIGKILL)

    path = spec(pets, "seeds = 4")
    result = run_experiment(path, tmp_path / "out", workers=1, progress=kill_the_worker)
    assert result["errors"] == {"its process died": 1}
    result = run_experiment(path, tmp_path / "out")
    assert (result["resumed"], result["failed"]) == (3, 0)


@pytest.mark.slow
def test_an_interrupted_sweep_resumes_to_the_same_results(pets, tmp_path):
    path, journal = spec(pets, "seeds = 24"), tmp_path / "results/sweep/runs.jsonl"
    command = [sys.executable, "-m", "ostend.cli", "experiment", str(path), "--json", "--workers", "1"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True, process_group=0) as process:
        while process.poll() is None and not (journal.exists() and journal.stat().st_size):
            time.sleep(0.005)
        children = psutil.Process(process.pid).children()
        os.killpg(process.pid, signal.SIGINT)
        said = process.communicate()[1]
    assert "the same command resumes" in said and "Traceback" not in said
    _, alive = psutil.wait_procs(children, timeout=30)
    assert all(child.status() == psutil.STATUS_ZOMBIE for child in alive)
    with journal.open("a") as file:
        file.write('{"format": 1, "ru')
    assert 0 < json.loads(subprocess.check_output(command, cwd=tmp_path))["resumed"] < 24
    run_experiment(path, tmp_path / "whole", workers=1)
    assert runs(journal.parent) == runs(tmp_path / "whole")


@pytest.mark.slow
def test_a_dask_cluster_gives_identical_results(pets, tmp_path):
    path = spec(
        pets, 'seeds = 3\nlearner = ["default", "paper"]\nnoise = 0.1\nmissing = 0.1\nshared = [0.8, 0.001]'
    )
    with LocalCluster(
        n_workers=2,
        threads_per_worker=2,
        host="127.0.0.1",
        dashboard_address=None,
        worker_dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        local_directory=str(tmp_path),
    ) as cluster:
        run_experiment(path, tmp_path / "cluster", scheduler=cluster.scheduler_address)
        assert cluster.scheduler.task_prefixes["run_trial"].state_counts["memory"] == 12
        own = {"sweep": {"agents": [2, 4], "measures": [{"twice": lambda society: 2 * len(society.agents)}]}}
        run_experiment(society(pets, ""), tmp_path / "societies", changes=own, scheduler=cluster.scheduler_address)
    run_experiment(society(pets, ""), tmp_path / "local societies", changes=own, workers=1)
    assert [row["twice"] for row in runs(tmp_path / "societies")] == ["4.0", "4.0", "8.0", "8.0"]
    assert runs(tmp_path / "societies") == runs(tmp_path / "local societies")
    run_experiment(path, tmp_path / "local")
    assert runs(tmp_path / "cluster") == runs(tmp_path / "local")
    for name in ("rounds.csv", "summary.csv", "curves.png"):
        assert (tmp_path / "cluster" / name).read_bytes() == (tmp_path / "local" / name).read_bytes()


def test_an_absent_scheduler_is_named(pets, monkeypatch):
    monkeypatch.setattr(workers, "CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(OstendError, match=f"cannot reach a Dask scheduler at {address}"):
            run_experiment(spec(pets, ""), scheduler=address)


@pytest.mark.parametrize("address", ["http://127.0.0.1:8787", "127.0.0.1", "127.0.0.1:99999"])
def test_a_malformed_address_is_refused(pets, address):
    with pytest.raises(InputError, match="write tcp://HOST:PORT"):
        run_experiment(spec(pets, ""), scheduler=address)


def test_no_cell_is_a_formula():
    ended = [(replace(trial(), problem="=1+1", target="@SUM(A1)"), TrialResult(run=1, error="\t-2;+3"))]
    cells = list(csv.reader(csv_files(Design(scenarios=["x"]), ended, [], [])["runs.csv"].splitlines()))[1]
    assert [cells[1], cells[2], cells[-1]] == ["'=1+1", "'@SUM(A1)", "'-2;'+3"]


def outcome(*points):
    curve = [{"labels": labels, "true_f1": f1} for labels, f1 in points]
    return TrialResult(run=1, final=curve[-1], curve=curve)


def test_a_curve_carries_each_definition_forward():
    labels, mean, _, _ = curve([outcome((10, 0.4), (12, 1.0)), outcome((11, 0.2), (14, 0.6))], "labels", "true_f1")
    assert dict(zip(labels, mean.round(6), strict=True)) == {11: 0.3, 12: 0.6, 14: 0.8}


def made_up(design, score):
    """The cells of a design whose runs have these scores, or fail where the score is None."""
    ended = []
    for condition in design.conditions():
        for seed in design.seeds:
            if (f1 := score(condition, seed)) is None:
                result = TrialResult(run=1, error="no")
            else:
                final = {"status": "stalled" if seed % 4 else "agreed", "labels": 10 ** (seed % 4), "length": 1}
                final |= dict.fromkeys(("precision", "recall", "f1", "true_f1"), f1)
                result = TrialResult(run=1, final=final, curve=[{"labels": 1, "true_f1": 0}, final])
            ended.append((Trial(0, design.scenarios[0], "class", condition, seed), result))
    return cells_of(ended)


def test_swept_budgets_become_the_axis():
    design = Design(scenarios=["x"], max_labels=["none", 20, 5])
    cells = made_up(design, lambda condition, _: {None: 1, 20: 0.5, 5: None}[condition["max_labels"]])
    (axes,) = figures(design, cells)["curves"].axes
    assert [label.get_text() for label in axes.get_xticklabels()] == ["5", "20", "none"]
    assert axes.lines[0].get_xydata().tolist() == [[1, 0.5], [2, 1]]


def test_each_factor_gets_a_plot_and_every_axis_is_linear():
    design = Design(scenarios=["x"], seeds=4, noise=[0.4, 0, 0.1], learner=["default", "beam"])
    drawn = figures(design, made_up(design, lambda condition, _: 1 - condition["noise"]))
    assert list(drawn) == ["curves", "by-learner", "by-noise"]
    line = drawn["by-noise"].axes[0].lines[0]
    assert line.get_xydata() == pytest.approx(np.array([[0, 1], [0.1, 0.9], [0.4, 0.6]]), abs=0.005)
    panels = [axes for figure in drawn.values() for axes in figure.axes]
    assert {scale for axes in panels for scale in (axes.get_xscale(), axes.get_yscale())} == {"linear"}


def test_pairing_finds_a_small_steady_gain_among_large_differences_between_seeds():
    design = Design(scenarios=["x"], seeds=11, learner=["beam", "default", "yinyang"])

    def score(condition, seed):
        gain = {"beam": 0, "default": 0.001 * (1 + seed), "yinyang": 0.01 * (-1) ** seed}[condition["learner"]]
        return None if (condition["learner"], seed) == ("beam", 10) else 0.1 + seed / 20 + gain

    gain, none = (row for row in comparison_rows(design, made_up(design, score)) if row["measure"] == "true_f1")
    assert (gain["learner"], gain["baseline"], gain["pairs"], gain["higher"]) == ("default", "beam", 10, 10)
    assert 0 < gain["difference_low"] < gain["difference"] == 0.0055 < gain["difference_high"]
    assert (gain["p"], gain["p_holm"]) == pytest.approx((2 / 2**10, 4 / 2**10), rel=0.01)
    assert (none["higher"], none["lower"], none["p_holm"]) == (5, 5, 1)


def test_each_status_is_counted():
    design = Design(scenarios=["x"], seeds=9)
    (row,) = summary_rows(design, made_up(design, lambda _, seed: None if seed == 8 else 1))
    assert [row[name] for name in ("runs", "agreed", "stalled", "budget", "failed")] == [9, 2, 6, 0, 1]


def test_names_stay_text_in_latex():
    design = Design(scenarios=["[a_b] & \\input{x}%"], seeds=2, noise=[0, 0.1])
    cells = made_up(design, lambda *_: 1)
    for text in latex_files(design, summary_rows(design, cells), comparison_rows(design, cells)).values():
        assert r"{[}a\_b] \& \textbackslash{}input\{x\}\% & 0.1 & " in text


def test_the_band_is_a_95_percent_interval_of_the_mean():
    samples = np.random.default_rng(1).normal(0, 1, 400)
    mean, low, high = mean_with_band(samples)
    assert (mean - low, high - mean) == pytest.approx([1.96 * samples.std() / 20] * 2, rel=0.15)


def test_a_title_is_drawn_as_text_in_each_format():
    design = Design(scenarios=["x"], seeds=1, title=r"$\notacommand{$ <b>")
    files = figure_files(design, made_up(design, lambda *_: 1))
    assert list(files) == ["curves.png", "curves.svg", "curves.pdf"]
    assert design.title in ElementTree.fromstring(files["curves.svg"]).itertext()
    assert files["curves.pdf"].startswith(b"%PDF")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("noise = [0, 10]", "noise 2: should be less than 1, not 10"),
        ("noise = []", "noise: should list one or more values"),
        ("noise = nan", "noise 1: should be a finite number"),
        ('learner = "best"', "learner 1: should be 'default', 'paper'"),
        ("seed = 3", "unknown key seed; did you mean seeds?"),
        ("seeds = 0", "seeds: should be a list of seeds, or how many"),
        ("seeds = 600000\nnoise = [0, 0.1]", "1,200,000 runs are past the limit"),
        ('selector = "nowhere:Part"', "selector: cannot load nowhere:Part"),
        ('measure = "true-f"', "did you mean true_f1?"),
        ('measure = "held_out_f1"', "needs individuals set aside"),
        ('plot = "noise"', "plot: noise is no factor with two or more values"),
        ("[sweep]\nagents = [2, 3]", "[sweep] is for a society's keys"),
        ("max-labels = [0]", "max_labels 1: should be greater than or equal to 1"),
    ],
)
def test_a_slip_is_named(pets, text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        run_experiment(spec(pets, text))


def test_the_shipped_experiment_crosses_the_two_choices():
    assert read_toml(SHIPPED / "experiments/choice-of-examples.toml", Design).varied[:2] == [
        "examples",
        "questions",
    ]


def test_the_summary_says_how_many_runs_its_figures_rest_on(pets, capsys):
    result = run_experiment(spec(pets, "seeds = 8\nshared = 0.03"), workers=1)
    assert 0 < result["failed"] < 8
    show_experiment(result, pets.parent)
    assert f" {8 - result['failed']} of 8 " in capsys.readouterr().out


@pytest.mark.slow
def test_the_papers_method_is_run_once_and_recorded_as_it_ran(pets, tmp_path):
    path = spec(pets, 'seeds = 1\nlearner = ["paper", "default"]\nquestions = ["committee", "random"]')
    run_experiment(path, tmp_path / "out", workers=1)
    assert [
        [row[key] for key in ("learner", "examples", "questions", "language")] for row in runs(tmp_path / "out")
    ] == [
        ["paper", "random", "random", "alc"],
        ["default", "chosen", "committee", "full"],
        ["default", "chosen", "random", "full"],
    ]


def test_gaps_take_whole_terms_and_a_wider_gap_includes_a_narrower(tmp_path):
    (problem,) = problems_of(["generated"], tmp_path, print).values()

    def terms(**changes):
        index = sides_of(problem, replace(trial(**changes), target="random class")).learner
        assert set().union(*index.superclasses.values()) <= set(index.classes)
        return {*index.classes, *index.roles, *index.columns}

    assert terms(gaps=0.5) < terms(gaps=0.25) < terms()
    assert len(terms(gaps=0.5)) == len(terms()) / 2


def test_a_learner_without_the_terms_cannot_define_the_class(problem):
    for learner in ("default", "paper"):
        assert run_trial(problem, trial(gaps=0.9, learner=learner)).final["true_f1"] < 1


def test_held_out_individuals_are_scored_and_never_shared(problem):
    setting = sides_of(problem, trial(held_out=0.25))
    assert not (setting.held_out & setting.shared).any()
    assert (setting.held_out & setting.truth).sum() == setting.truth.sum() / 4
    assert run_trial(problem, trial(held_out=0.25)).final["held_out_f1"] == 1
    assert run_trial(problem, trial()).final["held_out_f1"] is None


def test_a_learner_that_only_remembers_scores_nothing_on_new_individuals(problem, monkeypatch):
    def remember(self, examples, *_, **__):
        return Fit(OneOf(tuple(self.index.individuals[each] for each in examples.positives)), 0)

    monkeypatch.setattr(ClassLearner, "fit", remember)
    final = run_trial(problem, trial(held_out=0.25, max_labels=10, questions="random")).final
    assert final["true_f1"] > final["held_out_f1"] == final["unlabelled_f1"] == 0


def test_a_users_parts_are_factors(pets, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "MyParts.py").write_text("def Nothing(problem):\n    return ()\n")
    path = spec(pets, 'seeds = 1\nplot = []\nproposers = ["MyParts:Nothing", ["Default", "MyParts:Nothing"]]')
    run_experiment(path, tmp_path / "out", workers=1)
    assert [(row["proposers"], row["true_f1"] == "1.0") for row in runs(tmp_path / "out")] == [
        ("MyParts:Nothing", False),
        ("default + MyParts:Nothing", True),
    ]


@pytest.mark.slow
def test_closures_of_one_name_are_different_levels_and_different_experiments(pets, tmp_path):
    def proposing(*names):
        return lambda problem: [And(tuple(Named(f"http://example.org/zoo#{name}") for name in names))]

    def run(*levels):
        keys = {"scenarios": pets, "seeds": range(1), "proposers": levels, "plot": [], "figures": []}
        return run_experiment(keys, tmp_path / "out", workers=1)

    first = run(proposing("Mammal", "Small"), proposing("Bird", "Small"))
    assert [(row["proposers"], row["exact"]) for row in first["summary"]] == [("lambda", 1), ("lambda_2", 0)]
    assert run(proposing("Mammal", "Small"), proposing("Bird", "Small")) == first
    with pytest.raises(InputError, match="differs in: plugin_code"):
        run(proposing("Bird", "Small"), proposing("Mammal", "Small"))


def test_a_function_that_cannot_travel_is_an_error_before_any_run(pets):
    lock = threading.Lock()
    with pytest.raises(InputError, match=r"cannot be sent to the workers: .*lock"):
        run_experiment(spec(pets, ""), changes={"proposers": lambda problem: [lock]})


SCRIPT = """
import os
from ostend.scenarios import run_experiment
def nothing(problem): return ()
def fatal(problem): os._exit(1)
keys = {"scenarios": "pets.toml", "seeds": 1, "proposers": [nothing, fatal, "__main__:nothing"]}
print([(row["proposers"], row["failed"]) for row in run_experiment(keys, workers=1)["summary"]])
"""


@pytest.mark.slow
def test_a_script_with_no_main_guard_sends_its_own_functions(pets):
    (pets.parent / "script.py").write_text(SCRIPT)
    said = subprocess.check_output([sys.executable, "script.py"], cwd=pets.parent, text=True)
    assert said.strip() == str([("nothing", 0), ("fatal", 1), ("__main__:nothing", 0)])


@pytest.mark.slow
def test_no_worker_outlives_a_killed_experiment(pets, tmp_path):
    path, journal = spec(pets, "seeds = 200"), tmp_path / "results/sweep/runs.jsonl"
    command = [sys.executable, "-m", "ostend.cli", "experiment", str(path), "--workers", "1"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None and not (journal.exists() and journal.stat().st_size):
            time.sleep(0.02)
        children = psutil.Process(process.pid).children()
        process.kill()
    _, alive = psutil.wait_procs(children, timeout=5)
    assert children and all(child.status() == psutil.STATUS_ZOMBIE for child in alive)


@pytest.mark.slow
def test_installed_parts_go_by_their_entry_points_as_they_are_spelled(pets, tmp_path, monkeypatch):
    (tmp_path / "installed_parts.py").write_text(
        "def nothing(problem):\n    return ()\n"
        "def last(problem, candidates):\n    return candidates[-1]\n"
        "def first(problem, fit, askable, count):\n    return askable[:count]\n"
        "def games(society):\n    return society.game\n"
    )
    (metadata := tmp_path / "installed_parts-1.dist-info").mkdir()
    (metadata / "METADATA").write_text("Name: installed_parts\nVersion: 1\n")
    points = {"proposers": "Nothing", "selectors": "Last", "questions": "First", "measures": "games-so-far"}
    (metadata / "entry_points.txt").write_text(
        "".join(
            f"[ostend.{group}]\n{name} = installed_parts:{name.lower().split('-')[0]}\n"
            for group, name in points.items()
        )
    )
    monkeypatch.syspath_prepend(tmp_path)
    path = spec(pets, 'seeds = 1\nproposers = "Nothing"\nselector = "Last"\nquestions = "First"')
    (row,) = run_experiment(path, workers=1)["summary"]
    assert [row[key] for key in ("proposers", "selector", "questions")] == ["Nothing", "Last", "First"]
    assert (row["failed"], row["exact"]) == (0, 0)
    path = society(pets, 'measure = "games-so-far"\n[sweep]\nmeasures = "games-so-far"')
    assert run_experiment(path, workers=1)["summary"][0]["games-so-far"] == 40


@pytest.mark.slow
def test_a_finished_sweep_is_drawn_again_only_for_another_measure(pets, tmp_path):
    out = tmp_path / "out"
    first = run_experiment(spec(pets, "seeds = 1\nnoise = [0, 0.1]"), out, workers=1)
    assert (out / "by-noise.png").exists()
    assert run_experiment(spec(pets, "seeds = 1\nnoise = [0, 0.1]"), out) == first
    again = run_experiment(spec(pets, 'seeds = 1\nnoise = [0, 0.1]\nmeasure = "length"\nplot = []'), out)
    assert (again["resumed"], again["summary"][0]["length"]) == (2, 3)
    assert not (out / "by-noise.png").exists()
    with pytest.raises(InputError, match="differs in: gaps"):
        run_experiment(spec(pets, "seeds = 1\nnoise = [0, 0.1]\ngaps = 0.5"), out)


@pytest.mark.slow
def test_a_sweep_of_a_society_gives_what_the_society_gives_by_itself(pets, tmp_path, capsys):
    result = run_experiment(society(pets, SWEEP), tmp_path / "out", workers=1)
    rows = runs(tmp_path / "out")
    assert [(row["agents"], row["measured_agents"]) for row in rows] == [("2", "2.0")] * 2 + [("4", "4.0")] * 2
    alone = run_society(pets.parent / "few.toml", seed=1, changes={"agents": 4, "held_out": 0.3})["measures"]
    assert [float(rows[-1][name]) for name in ("f1", "labels")] == [alone["f1"], alone["labels"]]
    show_experiment(result, tmp_path)
    assert "f1_pooled" in capsys.readouterr().out
    with pytest.raises(InputError, match="differs in: sweep"):
        run_experiment(society(pets, SWEEP.replace("[2, 4]", "[2, 5]")), tmp_path / "out")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[sweep]\nagent = [2, 3]", "unknown key agent; did you mean agents?"),
        ("[sweep]\nliars = [0, 3]", "liars: 3 is more than the 2 agents"),
        ("[sweep]\nrepair = ['Witness', 'labl']", "under [sweep]: repair: 'labl' is none of the repairs"),
        ("[sweep]\nagents = []", "sweep, agents: should list one or more values"),
        ("[sweep]\nmeasure = 'f1'", "measure goes above [sweep]"),
        ("noise = [0, 0.1]", "noise: a society's keys go under [sweep]"),
        ("agents = [2, 3]", "agents: a society's keys go under [sweep]"),
    ],
)
def test_a_slip_in_a_sweep_of_a_society_is_named(pets, text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        run_experiment(society(pets, text))
