"""A picture's fruit in a few words."""

from collections import Counter
from collections.abc import Sequence

from edge.fruit import Fruit


def summary(fruits: Sequence[Fruit]) -> str:
    """Such as "42 fruit, 60% ripe, 35% green, 5% unsure"."""
    counts = Counter(fruit.grade for fruit in fruits).most_common()
    return ", ".join(
        [f"{len(fruits)} fruit", *(f"{count / len(fruits):.0%} {grade}" for grade, count in counts)]
    )
