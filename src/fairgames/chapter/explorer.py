"""Things to try, over values that Python computed. assets/explorer.js shows them."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from html import escape
from typing import Any, NamedTuple

from .output import in_script, show
from .prose import percent


class Bar(NamedTuple):
    """A named chance, drawn as a bar."""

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
    facts: Mapping[str, Any] = field(default_factory=dict)  # for a `kind` that plays


@dataclass(frozen=True)
class Explorer:
    """`frames` has a Frame for each tuple of settings of the named `sliders`.

    A `kind` other than "sliders" names a script that also plays the game.
    """

    prompt: str
    sliders: Mapping[str, str]  # each slider's name and first setting
    frames: Mapping[tuple[str, ...], Frame]
    button: str = ""
    paths_show: str = ""
    kind: str = "sliders"

    def data(self) -> dict[str, Any]:
        """The explorer as JSON."""
        if tuple(self.sliders.values()) not in self.frames:
            raise ValueError(f"There is no frame for the settings {self.sliders}.")
        frames = [
            {
                **{name: part for name, part in vars(frame).items() if len(part)},
                "settings": settings,
                "bars": [
                    (name, round(float(chance), 4), percent(chance, 2), colour)
                    for name, chance, colour in frame.bars
                ],
            }
            for settings, frame in self.frames.items()
        ]
        return {**vars(self), "sliders": list(self.sliders.items()), "frames": frames}


def guess(
    question: str,
    answer: Any,
    options: Sequence[Any] | None = None,
    *,
    remark: Callable[[Any], str] | None = None,
) -> None:
    """Ask for a guess, and hide the rest of the web page until it is made or skipped.

    With no `options`, `answer` is a chance and a guess is a whole percentage. Otherwise
    `options` is a range of numbers or a list of names, and `answer` is one of them or a
    list of those that are right. `remark(option)` adds a sentence to the verdict. All
    text is plain. Nothing shows in Jupyter, in print or without scripts.
    """
    if options is None:
        if not 0 <= answer <= 1:
            raise ValueError(f"answer = {answer} is not a chance. Give options too.")
        options = range(101)
        names = [f"{points}%" for points in options]
        verdicts = [_against_chance(points, answer) for points in options]
    else:
        right = answer if isinstance(answer, list) else [answer]
        if not right or any(one not in options for one in right):
            raise ValueError(f"answer = {answer!r} is not among the options. Add it.")
        names = [str(option) for option in options]
        verdicts = [_against_options(option, right) for option in options]
    if remark:
        verdicts = [f"{text} {remark(x)}".strip() for x, text in zip(options, verdicts)]
    data = {
        "question": question,
        "slider": isinstance(options, range),
        "verdicts": list(zip(names, verdicts)),
    }
    packed = escape(json.dumps(data, separators=(",", ":")), quote=False)
    packed = packed.replace("'", "&#39;")
    html = f"<div class=\"guess\" data-guess='{packed}' hidden></div>"
    if not in_script():
        show({"text/html": html, "text/plain": ""})


def _against_chance(points: int, chance: Any) -> str:
    gap = points - 100 * float(chance)
    if abs(gap) <= 0.5:
        return f"The answer is {percent(chance)}, so you could not have been closer."
    return (
        f"The answer is {percent(chance)}, so you were {_off(round(gap, 1), ' point')}."
    )


def _against_options(option: Any, right: list[Any]) -> str:
    if option in right:
        return "That is right." if len(right) == 1 else "That is one right answer."
    answer = f"The answer is {' or '.join(map(str, right))}"
    if isinstance(option, str):
        return f"{answer}."
    return f"{answer}, so you were {_off(min((option - x for x in right), key=abs))}."


def _off(gap: float, unit: str = "") -> str:
    size = abs(float(gap))
    plural = "s" if unit and size != 1 else ""
    return f"{size:g}{unit}{plural} too {'high' if gap > 0 else 'low'}"
