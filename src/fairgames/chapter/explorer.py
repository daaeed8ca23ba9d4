"""Sliders over values that Python has computed. assets/explorer.js only shows them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from .prose import percent


class Bar(NamedTuple):
    name: str
    chance: Any
    colour: str


@dataclass(frozen=True)
class Frame:
    """What an explorer shows at one setting of its sliders."""

    says: str
    bars: Sequence[Bar]
    paths: Sequence[tuple[str, Sequence[int]]] = ()  # (colour, heights)
    plays: Sequence[str] = ()  # shown one at a time, by the button


@dataclass(frozen=True)
class Explorer:
    """`frames` has a Frame for each tuple of settings of the named `sliders`."""

    prompt: str
    sliders: Mapping[str, str]  # each slider's name and first setting
    frames: Mapping[tuple[str, ...], Frame]
    button: str = ""
    paths_show: str = ""

    def data(self) -> dict[str, Any]:
        if tuple(self.sliders.values()) not in self.frames:
            raise ValueError(f"There is no frame for the settings {self.sliders}.")
        frames = [
            {
                **vars(frame),
                "settings": settings,
                "bars": [
                    (name, round(float(chance), 4), percent(chance, 2), colour)
                    for name, chance, colour in frame.bars
                ],
            }
            for settings, frame in self.frames.items()
        ]
        return {**vars(self), "sliders": list(self.sliders.items()), "frames": frames}
