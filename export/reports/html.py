"""What every report is made with. Pictures are embedded, so a report is one file that works offline."""

from base64 import b64encode
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from edge.model.figures import figure
from edge.vision.crop import thumbnail
from edge.vision.encoding import as_jpeg
from export.reports.wording import grouping_doubts, span, verdicts

_TEMPLATES = Environment(loader=PackageLoader("export.reports"), autoescape=True, undefined=StrictUndefined)
_TEMPLATES.filters |= {"percent": "{:.1%}".format, "figure": figure, "span": span}
_TEMPLATES.filters |= {"verdicts": verdicts, "grouping_doubts": grouping_doubts}


def render(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(values)


def picture_uri(rgb: np.ndarray, longest: int = 160) -> str:
    jpeg = as_jpeg(thumbnail(rgb, longest))
    return f"data:image/jpeg;base64,{b64encode(jpeg).decode()}"
