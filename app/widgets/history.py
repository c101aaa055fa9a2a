"""Undo and redo, over immutable states."""

from typing import Generic, TypeVar

State = TypeVar("State")

_MOST_STEPS = 100


class History(Generic[State]):
    def __init__(self, first: State) -> None:
        self._states = [first]
        self._place = 0
        self._gesture: object = None

    @property
    def current(self) -> State:
        return self._states[self._place]

    @property
    def can_undo(self) -> bool:
        return self._place > 0

    @property
    def can_redo(self) -> bool:
        return self._place < len(self._states) - 1

    def record(self, state: State, gesture: object = None) -> None:
        """Successive states of the same gesture, such as one slider's moves, undo as one."""
        continues = gesture is not None and gesture == self._gesture
        self._states = [*self._states[: self._place + (not continues)], state][-_MOST_STEPS:]
        self._place, self._gesture = len(self._states) - 1, gesture

    def start_over(self, state: State) -> None:
        """For new data. One step back is kept, and older tables are let go."""
        self._states, self._place, self._gesture = [self.current, state], 1, None

    def forget(self) -> None:
        self._states, self._place, self._gesture = [self.current], 0, None

    def return_to(self, state: State) -> None:
        """Take back steps whose states were never shown."""
        self._place = next((n for n, each in enumerate(self._states) if each is state), self._place)

    def step(self, direction: int) -> State:
        """Undo for −1, redo for 1."""
        self._place = min(max(self._place + direction, 0), len(self._states) - 1)
        self._gesture = None
        return self.current
