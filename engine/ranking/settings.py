"""What a user can choose about a ranking."""

from dataclasses import dataclass
from typing import Literal, get_args

Ties = Literal["half", "drop"]
Updates = Literal["simultaneous", "alternating"]
Start = Literal["rank-centrality", "random", "equal"]

TIES: tuple[Ties, ...] = get_args(Ties)
UPDATES: tuple[Updates, ...] = get_args(Updates)
STARTS: tuple[Start, ...] = get_args(Start)


@dataclass(frozen=True)
class Settings:
    model: str = "gbtl"
    ties: Ties = "half"
    priors: bool = True
    updates: Updates = "simultaneous"
    start: Start = "rank-centrality"
