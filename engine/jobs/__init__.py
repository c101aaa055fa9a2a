"""Runs engine functions on QThreads: the engine's only use of Qt."""

from noisescope.engine.jobs.lane import Lane
from noisescope.engine.jobs.runner import JobRunner

__all__ = ["JobRunner", "Lane"]
