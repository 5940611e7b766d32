"""A relabelling window: a duration, or a number of frames."""

import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Self

from tig_data.errors import TigError

_MILLISECONDS = {"ms": 1, "s": 1000, "sec": 1000, "m": 60_000, "min": 60_000}


@dataclass(frozen=True)
class Window:
    size: int  # milliseconds or frames
    in_frames: bool = False

    @classmethod
    def parse(cls, text: str) -> Self:
        written = re.fullmatch(r"(\d{1,15}(?:\.\d+)?)\s*(ms|s|sec|m|min|frames?)", str(text).strip().lower())
        if str(text).strip() == "0":
            return cls(0)
        if not written:
            raise TigError(f"{text!r} is not a window; write a number with its unit, like 15s, 500ms or 15frames")
        in_frames = written[2].startswith("frame")
        size = Decimal(written[1]) * _MILLISECONDS.get(written[2], 1)
        if size % 1:
            raise TigError(f"{text!r} is not a whole number of {'frames' if in_frames else 'milliseconds'}")
        return cls(int(size), in_frames)

    def __str__(self) -> str:
        if self.in_frames:
            return f"{self.size}frames"
        return f"{self.size}ms" if self.size % 1000 else f"{self.size // 1000}s"
