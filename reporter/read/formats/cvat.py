"""CVAT's XML, for images and for video."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from reporter.errors import InputError, examples
from reporter.geometry.envelopes import (
    Corners,
    Point,
    around_ellipse,
    around_points,
    box_points,
    ellipse_points,
    rotated,
)
from reporter.read.annotations import Annotations, Role
from reporter.read.files import is_folder
from reporter.read.formats.cvat_tasks import Task, choose_subsets, frame_number, read_tasks
from reporter.read.formats.drawn_shapes import DrawnShape, ShapeCollector
from reporter.read.image_names import clean, without_suffix
from reporter.read.rows import to_number
from reporter.read.shapes.figures import Figure
from reporter.read.shapes.poses import DrawnJoints
from reporter.read.shapes.tool_masks import cvat_patch
from reporter.read.source import Source
from reporter.read.xml_text import LINE

_FRAME_NAME = re.compile(r"frame_(\d+)")
_WITHOUT_AREA = ("points", "polyline")


@dataclass(frozen=True)
class _Image:
    task: Task
    name: str
    size: Point
    shapes: Sequence[DrawnShape]
    frame: int | None
    """Counted from 0 in the task's own video."""


def recognises(source: Source) -> bool:
    return source.xml.tag == "annotations"


def read(source: Source) -> Annotations:
    path, top, role = source.path, source.xml, source.role
    tag = "track" if top.find("image") is None else "image"
    _order_joints(top)
    by_task = _by_task(top.findall(tag), read_tasks(top, path), path)
    subsets = list(dict.fromkeys(task.subset for task, _ in by_task))
    chosen = choose_subsets(subsets, source.data.split, path)
    collector = ShapeCollector(source.matching)
    images_of = _images if tag == "image" else _tracked_frames
    found = [
        image
        for task, elements in by_task
        if task.subset in chosen
        for image in images_of(task, elements, path, collector)
    ]
    for name, image in zip(_distinct_names(found, len(chosen) > 1), found, strict=True):
        collector.add_image(name, image.size, image.shapes)
    labels = [label for label in top.findall("meta/*/labels/label") if not label.findtext("parent")]
    declared = [name for label in labels if (name := (label.findtext("name") or "").strip())]
    annotations = collector.annotations(str(path), "CVAT XML", role, declared)
    if len(subsets) > 1:
        note = f"Of the subsets {examples(subsets)}, the {role.noun} are {examples(chosen)}."
        annotations = replace(annotations, is_one_split=len(chosen) < len(subsets)).noting(note)
    pictures = path.parent / "images"
    homes = [pictures / clean(chosen[0]), pictures] if len(chosen) == 1 else [pictures]
    annotations = annotations.with_images(root=next(filter(is_folder, homes), None))
    # Against labels that are no frames, predicted images pair by their names.
    pairs_by_frame = role is Role.TRUTH or source.truth_has_frames
    return _as_frames(annotations, found, path) if tag == "track" or pairs_by_frame else annotations


def _order_joints(top: Element) -> None:
    """Puts each skeleton's joints in the order that its label declares, which exports do not keep."""
    declared = [label for label in top.findall("meta/*/labels/label") if label.findtext("parent")]
    place = {(label.findtext("parent"), label.findtext("name")): n for n, label in enumerate(declared)}
    for owner in top if place else ():
        for skeleton in owner.findall("skeleton"):
            parent = skeleton.get("label") or owner.get("label")
            skeleton[:] = sorted(
                skeleton, key=lambda joint: place.get((parent, joint.get("label")), len(place))
            )


def _by_task(elements: list[Element], tasks: list[Task], path: Path) -> list[tuple[Task, list[Element]]]:
    """Every task with its images or tracks. One without any may still have frames."""
    known = {task.id: task for task in tasks}
    owned: dict[tuple[str, str], list[Element]] = defaultdict(list)
    for element in elements:
        id = element.get("task_id", tasks[0].id if len(tasks) == 1 else "")
        if id not in known:
            if element.tag == "track" and len(tasks) > 1:
                raise InputError(
                    f"{path}, line {element.get(LINE)}: the track names no task. Export it again."
                )
            known[id] = replace(tasks[0], id=id) if len(tasks) == 1 else Task(id)
        owned[id, element.get("subset") or known[id].subset].append(element)
    used = {id for id, _ in owned}
    by_task = [(replace(known[id], subset=subset), own) for (id, subset), own in owned.items()]
    if len(tasks) > 1 or not used:
        by_task += [(task, []) for task in tasks if task.id not in used]
    return by_task


def _images(task: Task, elements: list[Element], path: Path, collector: ShapeCollector) -> Iterator[_Image]:
    names = [image.get("name") or image.get("id", "") for image in elements]
    matches = [_FRAME_NAME.fullmatch(without_suffix(name)) for name in names] if task.is_video else []
    written = {row: frame_number(match[1], path) for row, match in enumerate(matches) if match}
    offset = task.offset_in(written.values())
    for row, image in enumerate(elements):
        shapes = [shape for element in image for shape in _shapes(element, element, path, collector)]
        size = to_number(image.get("width")), to_number(image.get("height"))
        yield _Image(task, names[row], size, shapes, written[row] - offset if row in written else None)


def _tracked_frames(
    task: Task, tracks: list[Element], path: Path, collector: ShapeCollector
) -> Iterator[_Image]:
    """A track has a shape for every frame that it is in. The task's other frames hold no object."""
    shapes: dict[int, list[DrawnShape]] = defaultdict(list)
    first_of_group: dict[tuple[str | None, str], int] = {}
    for position, track in enumerate(tracks):
        group = _group(track)
        id = first_of_group.setdefault((track.get("label"), group), position) if group else position
        for element in track:
            if element.tag != "attribute" and not _is_outside(element):
                found = _shapes(element, track, path, collector)
                shapes[frame_number(element.get("frame"), path)] += [replace(s, track=id) for s in found]
    offset = task.offset_in(shapes)
    for written in sorted({*shapes, *(frame + offset for frame in task.frames)}):
        yield _Image(task, f"frame_{written:06d}", task.size, shapes[written], written - offset)


def _distinct_names(images: list[_Image], several_subsets: bool) -> list[str]:
    """CVAT's own names, which its exported pictures have, in folders where they would clash."""
    names = [f"{image.task.subset}/{image.name}" if several_subsets else image.name for image in images]
    if len(set(names)) == len(names):
        return names
    return [
        name if image.frame is None else f"{image.task.video}/{name}"
        for name, image in zip(names, images, strict=True)
    ]


def _as_frames(annotations: Annotations, images: list[_Image], path: Path) -> Annotations:
    frames = [image.frame for image in images if image.frame is not None]
    if not frames or len(frames) < len(images):
        return annotations
    owners: dict[tuple[str, int | None], Task] = {}
    for image in images:
        task = image.task
        if (other := owners.setdefault((task.video, image.frame), task)) is not task:
            raise InputError(
                f"{path}: the tasks {other.id} and {task.id} both label frame {image.frame} of a video named "
                f"'{task.video}'. Export one of them, or put them in different subsets and set data.split."
            )
    videos = [image.task.video for image in images]
    return annotations.with_images(sequence=videos, frame=np.array(frames) + 1, has_frame_range=True)


def _group(element: Element) -> str | None:
    return None if (id := element.get("group_id", "")) in ("", "0") else id


def _is_outside(element: Element) -> bool:
    if element.tag == "skeleton":
        return all(map(_is_outside, element.findall("points")))
    return element.get("outside") == "1"


def _shapes(element: Element, owner: Element, path: Path, collector: ShapeCollector) -> Iterator[DrawnShape]:
    """`owner` has the class and the group: the shape's track, or the shape itself."""
    if element.tag == "tag" or _is_outside(element):
        return
    if (drawn := _drawn(element)) is None:
        left_out = collector.skipped if element.tag in _WITHOUT_AREA else collector.unread
        left_out[element.tag] += 1
        return
    corners, figure = drawn
    attributes = {(a.get("name") or "").lower(): (a.text or "").lower() for a in element.findall("attribute")}
    score = element.get("score") or attributes.get("score") or attributes.get("confidence")
    yield DrawnShape(
        owner.get("label") or element.get("label"),
        corners,
        f"{path.name}, line {element.get(LINE)}",
        is_box=figure.kind == "box",
        confidence=to_number(score) if score else None,
        difficult=attributes.get("difficult") in ("true", "1"),
        group=_group(owner),
        figures=[figure],
    )


def _points(element: Element) -> list[Point]:
    return [[to_number(text) for text in point.split(",")] for point in element.get("points", "").split(";")]


def _drawn(element: Element) -> tuple[Corners, Figure] | None:
    """The shape's envelope and the shape. None for a kind that gives no box."""

    def numbers(*names: str) -> list[float]:
        return [to_number(element.get(name)) for name in names]

    degrees = to_number(element.get("rotation", "0"))
    match element.tag:
        case "box":
            x1, y1, x2, y2 = numbers("xtl", "ytl", "xbr", "ybr")
            points = box_points((x1, y1, x2, y2))
            if not degrees:
                return (x1, y1, x2, y2), Figure("box", points)
            points = rotated(points, degrees, ((x1 + x2) / 2, (y1 + y2) / 2))
            return around_points(points), Figure("rotated box", points)
        case "polygon":
            points = _points(element)
            return around_points(points), Figure("polygon", points)
        case "skeleton":
            return _skeleton(element.findall("points"))
        case "mask":
            left, top, width, height = numbers("left", "top", "width", "height")
            patch = partial(cvat_patch, element.get("rle", ""), left, top, width, height)
            return (left, top, left + width, top + height), Figure("mask", detail=patch)
        case "ellipse":
            ellipse = numbers("cx", "cy"), numbers("rx", "ry"), degrees
            return around_ellipse(*ellipse), Figure("ellipse", ellipse_points(*ellipse))
    return None


def _skeleton(joints: list[Element]) -> tuple[Corners, Figure]:
    names = [joint.get("label") or f"point {n}" for n, joint in enumerate(joints)]
    points = [_points(joint)[0] for joint in joints]
    visibility = [0 if _is_outside(joint) else 1 if joint.get("occluded") == "1" else 2 for joint in joints]
    corners = around_points(list(compress(points, visibility)))
    return corners, Figure("skeleton", points, DrawnJoints(names, visibility))
