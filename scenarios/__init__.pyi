from .experiments.sweep import run_experiment
from .running import run_scenario

__all__ = ["run_experiment", "run_scenario"]
