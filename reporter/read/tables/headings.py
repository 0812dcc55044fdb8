"""The usual names of columns."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

from reporter.read.class_names import folded
from reporter.read.layout import CENTRE, CORNERS, TOP_LEFT

Words = tuple[str, ...]

# Without case, spaces, `_` and `-`. The likeliest comes first.
_USUAL = {
    "image": """filename imagefilename imagename imgname imagefile image img file imagepath imgpath filepath
        path fname imageurl sourceref photo picture""",
    "image_id": "imageid imgid patientid",
    "frame": "frame framenumber frameindex frameidx frameid framenum frameno",
    "sequence": "video videoname videoid sequence",
    "class": """classname categoryname labelname classlabel class label category classid categoryid labelid
        cls clsid classidx classindex catid classes labels categories classids predclass predlabel
        predclasses predictedclass predictedlabel predclassname predclassid
        detectionclasses objectclass tagname name""",
    "confidence": """confidence score conf probability prob confidencescore scores confidences confs
        detectionscores detectionscore predscore""",
    "image_width": "imagewidth imgwidth imagew imgw xsize width w",
    "image_height": "imageheight imgheight imageh imgh ysize height h",
    "crowd": "iscrowd crowd isgroupof",
    "difficult": "difficult isdifficult",
    "track": "trackid trackerid track",
    "area": "area",
    "split": "split subset",
    "angle": "angle rotation theta",
    "box": """bbox box bboxes boxes boundingbox boundingboxes predboxes detectionboxes rect coordinates xyxy
        xyxyn bboxxyxy xywh xywhn bboxxywh cxcywh""",
    "groups": "predictionstring",
}
USUAL = {meaning: names.split() for meaning, names in _USUAL.items()}
IMAGE_MEANINGS = ("image", "image_id", "frame")

_CORNER_NAMES = (
    "xmin ymin xmax ymax",
    "minx miny maxx maxy",
    "x0 y0 x1 y1",
    "x1 y1 x2 y2",
    "x y x2 y2",
    "left top right bottom",
    "xtl ytl xbr ybr",
)
_CENTRE_NAMES = ("cx cy", "xc yc", "xcenter ycenter", "centerx centery", "xcentre ycentre", "centrex centrey")
_TOP_LEFT_NAMES = ("xmin ymin", "minx miny", "left top", "x0 y0", "x1 y1")
_SIZES = ("w h", "width height")
_ANY_LAYOUT = (TOP_LEFT, CORNERS, CENTRE)
_BOX_NAMES: list[tuple[str, tuple[Words, ...]]] = [
    *((names, (CORNERS,)) for names in _CORNER_NAMES),
    *((f"{point} {size}", (CENTRE,)) for point in _CENTRE_NAMES for size in _SIZES),
    *((f"{point} {size}", (TOP_LEFT,)) for point in _TOP_LEFT_NAMES for size in _SIZES),
    *((f"x y {size}", (TOP_LEFT, CENTRE)) for size in _SIZES),
]
_LIST_LAYOUTS = {"xyxy": (CORNERS,), "cxcywh": (CENTRE,), "xywh": (TOP_LEFT, CENTRE), "": _ANY_LAYOUT}
_DECORATED = re.compile(r"(boundingbox|bbox|box|bb|rect)?(.+?)(?:norm|normali[sz]ed|rel|px|\(px\))?")


@dataclass(frozen=True)
class BoxColumns:
    headings: Words
    layouts: tuple[Words, ...]
    """What they may mean, word for heading. There are several where the names leave it open."""


def parent_of(heading: str) -> str:
    return heading.rpartition(".")[0]


def leaf_of(heading: str) -> str:
    return folded(heading.rpartition(".")[2])


def headed(meaning: str, headings: Iterable[str]) -> list[str]:
    """The headings that usually mean this, the likeliest first. `image.width` counts as `image_width`."""
    usual = USUAL[meaning]
    ranks = {}
    for heading in headings:
        names = (folded("".join(heading.split(".")[-2:])), leaf_of(heading))
        if known := [usual.index(name) for name in names if name in usual]:
            ranks[heading] = (min(known), -heading.count("."))
    return sorted(ranks, key=ranks.__getitem__)


def boxes_among(headings: Collection[str]) -> Iterator[BoxColumns]:
    """For each nested record, or the table itself, the four columns that are named as a box's."""
    for parent in dict.fromkeys(map(parent_of, headings)):
        own = [heading for heading in headings if parent_of(heading) == parent]
        if box := _named_box(own, parent):
            yield box


def _named_box(headings: list[str], parent: str) -> BoxColumns | None:
    by_name: dict[str, str] = {}
    for heading in headings:
        # Beside `bbox_width`, a bare `width` is the image's.
        if (parts := _DECORATED.fullmatch(leaf_of(heading))) and (parts[1] or parts[2] not in by_name):
            by_name[parts[2]] = heading
    numbered = next(layouts for name, layouts in _LIST_LAYOUTS.items() if name in leaf_of(parent))
    is_list = bool(parent) or all(leaf_of(by_name.get(n, n)) != n for n in "0123")
    for names, layouts in [*_BOX_NAMES, *([("0 1 2 3", numbered)] if is_list else [])]:
        if all(name in by_name for name in names.split()):
            found = [by_name[name] for name in names.split()]
            order = sorted(range(4), key=lambda at: headings.index(found[at]))
            in_order = tuple(tuple(words[at] for at in order) for words in layouts)
            return BoxColumns(tuple(found[at] for at in order), in_order)
    return None


def name_images(headings: Collection[str]) -> bool:
    return any(headed(meaning, headings) for meaning in IMAGE_MEANINGS)


def name_boxes(headings: Collection[str]) -> bool:
    """Whether a table with these headings holds boxes, in four columns or packed in one."""
    return any(boxes_among(headings)) or bool(headed("box", headings) or headed("groups", headings))
