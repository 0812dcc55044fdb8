"""The ways in which a photo is changed on its way into another split."""

import cv2
import numpy as np


def recompressed(picture, quality):
    encoded = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
    return cv2.imdecode(encoded, cv2.IMREAD_COLOR)


def cropped(picture, left, top, right, bottom):
    """By these shares of each side."""
    height, width = picture.shape[:2]
    rows = slice(round(top * height), round((1 - bottom) * height))
    return picture[rows, round(left * width) : round((1 - right) * width)]


def tilted(picture, degrees):
    height, width = picture.shape[:2]
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1)
    return cv2.warpAffine(picture, turn, (width, height))


def padded(picture, grey):
    """To a square, as a letterbox does."""
    down, across = (max(picture.shape[:2]) - np.array(picture.shape[:2])) // 2
    return cv2.copyMakeBorder(picture, down, down, across, across, cv2.BORDER_CONSTANT, value=(grey,) * 3)


def mosaics(folder, random):
    """Endless JPEGs of 640 x 480 px, each of four photos from the folder: real pixels, and no two alike."""
    photos = [cv2.imread(each) for each in sorted(folder.iterdir())]
    while True:
        parts = [cropped(photos[n], *random.uniform(0, 0.2, 4)) for n in random.integers(len(photos), size=4)]
        parts = [cv2.resize(part, (320, 240)) for part in parts]
        mosaic = np.vstack([np.hstack(parts[:2]), np.hstack(parts[2:])])
        yield cv2.imencode(".jpg", mosaic, [cv2.IMWRITE_JPEG_QUALITY, 90])[1]


def _all_at_once(picture, random):
    for name in ("cropped", "stretched", "flipped", "turned", "darkened", "recompressed"):
        picture = np.ascontiguousarray(ALTERATIONS[name](picture, random))
    return picture


ALTERATIONS = {
    "unchanged": lambda picture, random: picture,
    "resized": lambda picture, random: cv2.resize(picture, None, None, *[random.uniform(0.25, 1.5)] * 2),
    "stretched": lambda picture, random: cv2.resize(picture, (416, 416)),
    "recompressed": lambda picture, random: recompressed(picture, int(random.integers(10, 50))),
    "flipped": lambda picture, random: cv2.flip(picture, int(random.integers(2))),
    "turned": lambda picture, random: np.rot90(picture, random.integers(1, 4)),
    "darkened": lambda picture, random: (picture * random.uniform(0.25, 0.7)).astype(np.uint8),
    "gamma": lambda picture, random: (255 * (picture / 255) ** random.uniform(1.5, 2.5)).astype(np.uint8),
    "grey": lambda picture, random: cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY),
    "cropped": lambda picture, random: cropped(picture, *random.uniform(0, 0.1, 4)),
    "cropped by a tenth a side": lambda picture, random: cropped(picture, 0.1, 0.1, 0.1, 0.1),
    "cropped at a corner": lambda picture, random: cropped(picture, 0.15, 0.15, 0, 0),
    "tilted": lambda picture, random: tilted(picture, random.uniform(-8, 8)),
    "padded": lambda picture, random: padded(picture, int(random.choice([0, 114, 255]))),
    "all at once": _all_at_once,
}
