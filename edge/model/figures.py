"""Numbers as people write them."""

import math


def figure(number: float, digits: int = 3) -> str:
    """With `digits` that count, or as many as its whole part has: 0.0123, 12.3 and 2341, never 2.34e+03."""
    if not number or not math.isfinite(number):
        return f"{number:g}"
    decimals = max(0, digits - 1 - math.floor(math.log10(abs(number))))
    written = f"{number:.{decimals}f}"
    return written.rstrip("0").rstrip(".") if decimals else written
