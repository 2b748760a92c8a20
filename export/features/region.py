"""The pixels that features look at."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from export.graphs.ops import Var, floats, op, reshape, shape_of, to_float, total


@dataclass(frozen=True)
class Region:
    """Patches of one crop, inside a graph. Each patch becomes one row of features; most regions have one."""

    rgb: Var  # patches x 3 x height x width, float, 0 to 255
    mask: Var  # patches x 1 x height x width, float, 0 or 1

    @classmethod
    def of_crop(cls, image: Var, mask: Var) -> "Region":
        height, width = shape_of(mask)
        planes = reshape(op.transpose(image, perm=[2, 0, 1]), 1, 3, height, width)
        return cls(to_float(planes), reshape(to_float(mask), 1, 1, height, width))

    @property
    def patches(self) -> int:
        return shape_of(self.rgb)[0]

    @cached_property
    def grey(self) -> Var:
        """In thousandths, which float32 holds exactly, so that every processor rounds alike."""
        luma = op.matmul(floats([[299, 587, 114]]), reshape(self.rgb, self.patches, 3, -1))
        return reshape(op.floor(op.div(op.add(luma, floats(500)), floats(1000))), *shape_of(self.mask))

    @cached_property
    def centred_grey(self) -> Var:
        """Less the nearest level to its mean, and 0 outside the mask, for filters that reach past it."""
        mean = reshape(op.round(self.mean(self.grey)), self.patches, 1, 1, 1)
        return op.mul(op.sub(self.grey, mean), self.mask)

    def subsampled(self, step: int) -> "Region":
        """Block means, for features that do not need every pixel. A block is fruit only if all of it is."""
        rgb, mask = (
            op.average_pool(x, kernel_shape=[step] * 2, strides=[step] * 2) for x in (self.rgb, self.mask)
        )
        return Region(rgb, op.floor(op.add(mask, floats(1e-3))))

    def mean(self, planes: Var) -> Var:
        """Each plane's mean over the mask: patches x planes."""
        area = op.max([total(self.mask, [2, 3]), floats(1)])
        return op.div(total(op.mul(planes, self.mask), [2, 3]), area)


@dataclass(frozen=True)
class Columns:
    """What a feature yields."""

    values: Var  # patches x len(names), float
    names: list[str]
    common_scale: bool = False  # bins of one histogram: scaling them one by one would blow up the empty ones
    maps: Mapping[str, Var] = field(default_factory=dict)  # of a network, for others to share

    @classmethod
    def of(
        cls, statistics: Mapping[str, Var], name: str = "{statistic}", parts: Sequence[str] = ("",)
    ) -> "Columns":
        """From statistics that are each patches x parts: all of the first part's, then the next part's."""
        patches = shape_of(next(iter(statistics.values())))[0]
        stacked = op.concat([reshape(each, patches, len(parts), 1) for each in statistics.values()], axis=2)
        names = [name.format(part=part, statistic=statistic) for part in parts for statistic in statistics]
        return cls(reshape(stacked, patches, len(names)), names)
