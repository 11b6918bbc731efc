"""Sweeps of many dialogues or societies over seeds and conditions."""

from .sweep import run_experiment

__all__ = ["run_experiment"]
