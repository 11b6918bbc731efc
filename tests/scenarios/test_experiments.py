import csv
import json
import multiprocessing
import os
import re
import signal
import socket
import subprocess
import sys
import time
from dataclasses import replace

import numpy as np
import psutil
import pytest
from distributed import LocalCluster

from ostend.base.errors import InputError, OstendError
from ostend.reports.experiments import show_experiment
from ostend.scenarios.documents import SHIPPED, read_toml
from ostend.scenarios.experiments import run_experiment, workers
from ostend.scenarios.experiments.curves import by_budget, by_round, curve_files
from ostend.scenarios.experiments.design import Design
from ostend.scenarios.experiments.problems import problems_of
from ostend.scenarios.experiments.tables import csv_files, mean_with_band
from ostend.scenarios.experiments.trials import Outcome, Trial, run_trial, setting_of

PLAIN = Design(scenarios=["pets.toml"]).conditions()[0]


def spec(pets, text):
    path = pets.parent / "sweep.toml"
    path.write_text(f'scenarios = "pets.toml"\n{text}')
    return path


def runs(folder):
    with (folder / "runs.csv").open() as file:
        return [{key: cell for key, cell in row.items() if key != "seconds"} for row in csv.DictReader(file)]


def trial(seed=0, **changes):
    return Trial(1, "pets:pets", "Pet", replace(PLAIN, **changes), seed)


@pytest.fixture
def problem(pets):
    return problems_of(["pets.toml"], pets.parent, print)["pets:pets"]


def test_a_noisy_teacher_has_a_fixed_set_of_flipped_labels(problem):
    first, again, other = (setting_of(problem, trial(seed, noise=0.1)) for seed in (0, 0, 1))
    assert (first.truth & ~first.taught).sum() == (first.taught & ~first.truth).sum() == 2
    assert np.array_equal(first.taught, again.taught) and not np.array_equal(first.taught, other.taught)
    assert np.array_equal(first.taught, setting_of(problem, trial(noise=0.1, shared=0.5, missing=0.5)).taught)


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
    settings = replace(PLAIN, examples="random", questions="random", language="alc").settings("iri", 0)
    assert (settings.examples, settings.questions, settings.language) == ("random", "random", "alc")


def test_an_alignment_step_gives_every_class_and_generated_data_a_class_for_each_seed(tmp_path):
    academic, generated = problems_of(["academic", "generated"], tmp_path, print).values()
    assert len(academic.targets) == 20
    assert len({generated.members("random class", seed).tobytes() for seed in range(3)}) == 3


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


def test_a_killed_worker_costs_one_run_which_a_resume_tries_again(pets, tmp_path):
    others = set(multiprocessing.active_children())

    def kill_the_worker(done, _):
        if done == 1:
            (worker,) = set(multiprocessing.active_children()) - others
            worker.kill()

    path = spec(pets, "seeds = 4")
    result = run_experiment(path, tmp_path / "out", workers=1, progress=kill_the_worker)
    assert result["errors"] == {"its process died with exit code -9": 1}
    result = run_experiment(path, tmp_path / "out")
    assert (result["resumed"], result["failed"]) == (3, 0)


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
    ended = [(replace(trial(), problem="=1+1", target="@SUM(A1)"), Outcome(error="\t-2;+3"))]
    cells = list(csv.reader(csv_files(ended, [])["runs.csv"].splitlines()))[1]
    assert [cells[1], cells[2], cells[-1]] == ["'=1+1", "'@SUM(A1)", "'-2;'+3"]


def outcome(*points):
    curve = [{"labels": labels, "true_f1": f1} for labels, f1 in points]
    return Outcome(curve[-1], curve)


def test_a_curve_carries_each_definition_forward():
    labels, (mean, _, _) = by_round([outcome((10, 0.4), (12, 1.0)), outcome((11, 0.2), (14, 0.6))], "true_f1")
    assert dict(zip(labels, mean.round(6), strict=True)) == {10: 0.2, 11: 0.3, 12: 0.6, 13: 0.6, 14: 0.8}


def test_swept_budgets_become_the_axis():
    labels, (mean, _, _) = by_budget({None: [outcome((90, 1.0))], 20: [outcome((20, 0.5))], 5: []}, "true_f1")
    assert (labels.tolist(), mean.tolist()) == ([20, 90], [0.5, 1.0])


def test_the_band_is_a_95_percent_interval_of_the_mean():
    samples = np.random.default_rng(1).normal(0, 1, 400)
    mean, low, high = mean_with_band(samples)
    assert (mean - low, high - mean) == pytest.approx([1.96 * samples.std() / 20] * 2, rel=0.15)


def test_a_title_is_drawn_as_text():
    design = Design(scenarios=["x"], title=r"$\notacommand{$")
    assert list(curve_files(design, {(design.title, PLAIN): [outcome((10, 1.0))]})) == ["curves.png"]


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
