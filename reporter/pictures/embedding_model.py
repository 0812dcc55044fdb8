"""A vector for each picture, from a Hugging Face model. Needs the `embeddings` extra."""

from itertools import islice
from typing import Any

import cv2
import numpy as np

from reporter.arrays import Floats
from reporter.data.dataset import Images
from reporter.errors import InputError
from reporter.pictures.encode import Picture, shrink
from reporter.pictures.source import map_pictures
from reporter.workers import Workers

_LONGEST_SIDE = 640
_BATCH = 16


def embed_pictures(name: str, images: Images, workers: Workers) -> Floats:
    """A row per image, NaN without a picture. `name` is the model's on the hub, or its folder."""
    if images.root is None:
        raise InputError("data.embeddings names a model, which needs the pictures. Set data.images.")
    prepare, model = _load(name)
    tasks = [(image, None) for image in range(len(images))]
    results = map_pictures(
        images, tasks, _as_rgb, workers, "Computing embeddings", longest_side=_LONGEST_SIDE
    )
    pictures = ((image, picture) for image, picture in results if picture is not None)
    vectors = np.full((len(images), 1), np.nan, np.float32)
    while batch := dict(islice(pictures, _BATCH)):
        embedded = _embed(prepare, model, list(batch.values()))
        if vectors.shape[1] != embedded.shape[1]:
            vectors = np.full((len(images), embedded.shape[1]), np.nan, np.float32)
        vectors[list(batch)] = embedded
    return vectors


def _load(name: str) -> tuple[Any, Any]:
    try:
        import torch
        from transformers import AutoImageProcessor, AutoModel
    except ImportError:
        raise InputError(
            "data.embeddings names a model, which needs `pip install '.[embeddings]'` in the checkout. "
            "Or give a Parquet file of your own vectors."
        ) from None
    try:
        # A model's own code never runs here.
        prepare = AutoImageProcessor.from_pretrained(name, trust_remote_code=False)
        model = AutoModel.from_pretrained(name, trust_remote_code=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"data.embeddings is '{name}', which could not be loaded as an image model: "
            f"{str(error).strip().splitlines()[0]} Give a name such as facebook/dinov2-small, a model's "
            "folder, or a .parquet file."
        ) from None
    model = getattr(model, "vision_model", model)  # CLIP and its like also hold a text model
    return prepare, model.to("cuda" if torch.cuda.is_available() else "cpu").eval()


def _as_rgb(picture: Picture, _: None) -> Picture:
    return cv2.cvtColor(shrink(picture, _LONGEST_SIDE), cv2.COLOR_BGR2RGB)


def _embed(prepare: Any, model: Any, pictures: list[Picture]) -> Floats:
    import torch

    pixels = prepare(images=pictures, return_tensors="pt", input_data_format="channels_last")["pixel_values"]
    with torch.inference_mode():
        output = model(pixel_values=pixels.to(model.device, model.dtype))
    pooled = getattr(output, "pooler_output", None)
    if pooled is None:
        pooled = output.last_hidden_state.mean(dim=1)
    vectors: Floats = pooled.flatten(1).float().cpu().numpy()
    return vectors
