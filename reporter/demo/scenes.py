"""Drone photos of the harbour, each with the boxes of what it shows."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import compress

import cv2
import numpy as np

from reporter.arrays import Floats, Ints
from reporter.demo import boats, coast
from reporter.demo.boats import BUOY, CLASSES, MOTORBOAT, TRAWLER
from reporter.demo.paint import Sprite, gradient, posed, shadow_of, stamp, tinted, top_left
from reporter.pictures.encode import Picture, jpeg
from reporter.workers import Workers

SIZE = (768, 512)
"""The usual width and height. Other sizes show the same stretch of water."""

_SITES = {"marina": (1280, 760), "beach": (420, 800), "islands": (1850, 1130), "channel": (1100, 1250)}
_DAY = gradient({0: "000000", 255: "ffffff"})
_EVENING = gradient({0: "14060c", 128: "96766c", 255: "ffe2b4"})
_DUSK = gradient({0: "060616", 128: "262848", 255: "787496"})
_ROCK = -1


@dataclass(frozen=True)
class Scene:
    name: str
    photo: bytes
    labels: Ints
    corners: Floats
    """Of each boat and buoy, as fractions of the photo."""
    outlines: list[Floats]
    """Their polygons, in pixels."""
    rocks: Floats
    """Corners. Rocks are scenery, and have no label."""
    site: str
    altitude: int
    darkness: float
    """0 by day, 0.5 at sunset and 1 at the end of dusk."""


@dataclass(frozen=True)
class _World:
    coast: coast.Coast
    sprites: dict[int, list[Sprite]]
    wakes: list[Sprite]
    glow: Sprite


@dataclass(frozen=True)
class _Camera:
    centre: Floats
    turn: float
    zoom: float
    size: tuple[int, int]

    @cached_property
    def matrix(self) -> Floats:
        rotation = self.zoom * np.column_stack([_towards(self.turn), _towards(self.turn + np.pi / 2)])
        return np.column_stack([rotation, np.divide(self.size, 2) - rotation @ self.centre])

    def on_photo(self, points: Floats) -> Floats:
        return points @ self.matrix[:, :2].T + self.matrix[:, 2]

    def on_map(self, points: Floats) -> Floats:
        return (points - self.matrix[:, 2]) @ self.matrix[:, :2] / self.zoom**2


@dataclass(frozen=True)
class _Afloat:
    """Its place, length and heading are those on the photo."""

    label: int
    place: Floats
    length: float
    heading: float
    moving: bool = False


def photograph(count: int, seed: int, size: tuple[int, int] = SIZE) -> Iterator[Scene]:
    """The same arguments give the same scenes."""
    rng = np.random.default_rng(seed)
    sprites = {label: [kind.draw(rng) for _ in range(6)] for label, kind in enumerate(CLASSES)}
    sprites[_ROCK] = [boats.rock(rng) for _ in range(4)]
    reach = np.hypot(*np.mgrid[-1:1:64j, -1:1:64j])
    glow = tinted(0.6 * np.exp(-5 * reach**2) * (1 - reach).clip(0) + np.exp(-200 * reach**2), "ffd58a")
    world = _World(coast.paint_coast(rng), sprites, [boats.wake(rng) for _ in range(3)], glow)
    return Workers().map(partial(_scene, world, seed, size), range(count))


def mirrored(scene: Scene) -> Scene:
    """A copy for training, as augmentation makes one. It keeps only the photo and the boxes true."""
    photo = cv2.imdecode(np.frombuffer(scene.photo, np.uint8), cv2.IMREAD_COLOR)
    assert photo is not None
    corners = np.abs(scene.corners[:, [2, 1, 0, 3]] - (1, 0, 1, 0))
    return replace(scene, name=f"aug_{scene.name}", photo=jpeg(cv2.flip(photo, 1), 80), corners=corners)


def outline_of(mask: Picture) -> Floats:
    """The polygon around the mask's largest part."""
    contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return np.array(max(contours, key=len)[:, 0], float)


def _towards(angle: float) -> Floats:
    return np.array([np.cos(angle), np.sin(angle)])


def _scene(world: _World, seed: int, size: tuple[int, int], number: int) -> Scene:
    # Apart from the map's random numbers, so that repainting the map moves no object.
    rng = np.random.default_rng([seed, number])
    site = str(rng.choice(list(_SITES), p=(0.35, 0.2, 0.25, 0.2)))
    altitude = int(rng.choice([60, 80, 100, 120]))
    darkness = float(rng.choice([0, rng.uniform(0.25, 0.5), rng.uniform(0.92, 1)], p=(0.56, 0.2, 0.24)))
    zoom = 76 / altitude * float(np.sqrt(np.prod(size) / np.prod(SIZE)))
    camera = _Camera(_SITES[site] + rng.uniform(-1, 1, 2) * (220, 90), rng.uniform(-np.pi, np.pi), zoom, size)

    photo = cv2.warpAffine(world.coast.picture, camera.matrix, size, borderMode=cv2.BORDER_REFLECT)
    afloat = _moored(rng, world.coast, camera) + _in_open_water(rng, world.coast, camera)
    for thing in afloat:
        if thing.moving:
            wake = posed(world.wakes[rng.integers(len(world.wakes))], 3 * thing.length, thing.heading)
            stamp(photo, wake, thing.place - thing.length * _towards(thing.heading))
    outlines = [_paint(rng, photo, world, camera, thing) for thing in afloat]
    corners = np.array([[*each.min(axis=0), *each.max(axis=0) + 1] for each in outlines]).reshape(-1, 4)
    corners = (corners / np.tile(size, 2)).clip(0, 1)
    photo = _lit(photo, world, camera, darkness)

    labels = np.array([thing.label for thing in afloat], int)
    rock = labels == _ROCK
    name = f"{site}_{number + 1:03d}"
    objects = labels[~rock], corners[~rock], list(compress(outlines, ~rock))
    return Scene(name, jpeg(photo, 90), *objects, corners[rock], site, altitude, darkness)


def _moored(rng: np.random.Generator, shore: coast.Coast, camera: _Camera) -> list[_Afloat]:
    places = camera.on_photo(shore.berths[:, :2])
    taken = ((places > 0) & (places < camera.size)).all(axis=1) & (rng.random(len(places)) < 0.25)
    moored = []
    for place, heading in zip(places[taken], shore.berths[taken, 2], strict=True):
        label = rng.choice([MOTORBOAT, TRAWLER])
        moored.append(_Afloat(label, place, rng.uniform(62, 90) * camera.zoom, heading + camera.turn))
    return moored


def _in_open_water(rng: np.random.Generator, shore: coast.Coast, camera: _Camera) -> list[_Afloat]:
    labels = rng.choice(len(CLASSES), rng.integers(4, 10), p=[kind.share for kind in CLASSES]).tolist()
    afloat: list[_Afloat] = []
    for label in labels + [_ROCK] * rng.choice(3, p=(0.45, 0.35, 0.2)):
        length = rng.uniform(*((70, 110) if label == _ROCK else CLASSES[label].lengths)) * camera.zoom
        heading = rng.uniform(0, 2 * np.pi)
        places = rng.uniform(0.04, 0.96, (12, 2)) * camera.size
        free = _clearance(shore, camera, places) > 0.55 * length
        for other in afloat:
            free &= np.hypot(*(places - other.place).T) > 0.55 * (length + other.length)
        if free.any():
            place = places[free.argmax()]
            astern = place - np.outer([1, 2], length * _towards(heading))
            moving = label not in (BUOY, _ROCK) and _clearance(shore, camera, astern).min() > 0.2 * length
            afloat.append(_Afloat(label, place, length, heading, moving and rng.random() < 0.75))
    return afloat


def _clearance(shore: coast.Coast, camera: _Camera, places: Floats) -> Floats:
    """The distance to land, in pixels of the photo; 0 beyond the map."""
    cells = (camera.on_map(places) // 4).astype(int)
    on_map = cells.clip(0, np.subtract(shore.clearance.shape[::-1], 1))
    distance: Floats = shore.clearance[on_map[:, 1], on_map[:, 0]] * (cells == on_map).all(axis=1)
    return distance * camera.zoom


def _paint(
    rng: np.random.Generator, photo: Picture, world: _World, camera: _Camera, thing: _Afloat
) -> Floats:
    """Paints the thing and returns its outline."""
    variants = world.sprites[thing.label]
    sprite = posed(variants[rng.integers(len(variants))], thing.length, thing.heading)
    if thing.label != _ROCK:
        fall = (1.5 + thing.length / 28) * _towards(camera.turn + np.pi / 4)
        stamp(photo, shadow_of(sprite), thing.place + fall)
    stamp(photo, sprite, thing.place)
    outline: Floats = outline_of((sprite[..., 3] > 100).astype(np.uint8)) + top_left(sprite, thing.place)
    return outline


def _lit(photo: Picture, world: _World, camera: _Camera, darkness: float) -> Picture:
    before, after = (_DAY, _EVENING) if darkness < 0.5 else (_EVENING, _DUSK)
    blend = 2 * darkness - (darkness >= 0.5)
    tones = cv2.addWeighted(before, 1 - blend, after, blend, 0)
    photo = cv2.LUT(photo, tones)
    if darkness > 0.5:
        lamp = posed(world.glow, 120 * camera.zoom, 0)
        for place in camera.on_photo(world.coast.lamps):
            stamp(photo, lamp, place)
    return photo
