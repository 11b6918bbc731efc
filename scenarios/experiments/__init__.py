"""Sweeps of many dialogues or societies over seeds and conditions. Start reading at sweep.py."""
