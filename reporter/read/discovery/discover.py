"""Works out the `data` settings for a folder, by trying what a survey finds until it fits."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any

from reporter.arrays import reuse_freed_memory
from reporter.config.settings import DataSettings, MatchingSettings
from reporter.config.splits import holds_every_split
from reporter.errors import InputError, path_cure
from reporter.read import read_dataset, with_predictions
from reporter.read.annotations import Annotations, MisreadError, Role
from reporter.read.discovery.fit import Fit, fit_of
from reporter.read.discovery.names import names_for_labels, names_like
from reporter.read.discovery.pictures import picture_places
from reporter.read.discovery.survey import Survey, survey
from reporter.read.files import is_file, is_folder
from reporter.read.joining.join import Joined, with_metadata
from reporter.read.recognise import read_truth
from reporter.workers import Workers

_MOST_TRIED = 12
"""Of each kind: ground truths, predictions and metadata tables."""
_PICTURES_TRIED = 3

Values = dict[str, Any]


@dataclass(frozen=True)
class Discovery:
    data: Values
    """The keys of `data` that are needed."""
    dataset: Joined | None = None
    """None when no predictions were found."""
    matching: MatchingSettings = field(default_factory=MatchingSettings)
    is_unsure: bool = False
    others: list[Path] = field(default_factory=list)
    """Older predictions."""
    passed_over: dict[Path, str] = field(default_factory=dict)
    """Why each newer set of predictions was not taken."""


@dataclass(frozen=True)
class _Trial:
    data: Values
    dataset: Joined
    format: str
    """The labels'."""
    fit: Fit


def discover(path: Path, workers: Workers) -> Discovery:
    reuse_freed_memory()
    found = _survey_around(path)
    search, runs = _Search(found, workers), found.newest_predictions()
    if not runs:
        return Discovery(next(search.choices(found.top)))
    outcomes: dict[Path, _Trial | InputError] = {}
    has_held_out = not all(found.is_training(path) for _, path in found.truths)

    def merit(trial: _Trial) -> tuple[bool, bool]:
        return trial.fit.is_plain, not (has_held_out and found.is_training(trial.data["ground_truth"]))

    for run in runs[:_MOST_TRIED]:
        outcome = outcomes[run] = search.best_for(run)
        if isinstance(outcome, _Trial) and all(merit(outcome)):
            break
    trials = {run: one for run, one in outcomes.items() if isinstance(one, _Trial) and one.fit.is_possible}
    if not trials:
        raise _nothing_fits(outcomes[runs[0]], runs)
    chosen = max(trials, key=lambda run: merit(trials[run]))  # of equals, the newest
    trial, number = _with_metadata_found(trials[chosen], found), runs.index(chosen)
    passed_over = {run: _reason(outcomes[run]) for run in runs[:number]}
    is_unsure = trial.fit.is_partial or not (trial.fit.beats_chance or trial.dataset.images.sequence)
    dataset, matching = _in_likeliest_geometry(trial, workers)
    return Discovery(trial.data, dataset, matching, is_unsure, runs[number + 1 :], passed_over)


def _survey_around(path: Path) -> Survey:
    """A run's folder holds no labels and a data set's no predictions: the working folder may have them."""
    if not is_file(path) and not is_folder(path):
        raise InputError(f"{path}: there is no such folder. {path_cure(path)}")
    path = path.resolve()
    found = survey(path if is_folder(path) else path.parent)
    found.truths = [entry for entry in found.truths if entry[1] == path and is_file(path)] or found.truths
    found.predictions = [entry for entry in found.predictions if entry[1] == path] or found.predictions
    if bool(found.truths) == bool(found.predictions) or not found.top.is_relative_to(Path.cwd()):
        return found
    wider = survey(Path.cwd())
    if found.truths:
        return replace(found, predictions=wider.predictions, names=wider.names, named_by=wider.named_by)
    return replace(wider, predictions=found.predictions)


class _Search:
    """Tries labels for one run after another. Labels are read when first needed, and once."""

    def __init__(self, found: Survey, workers: Workers) -> None:
        self._found, self._workers = found, workers
        self._truths: dict[tuple[object, ...], Annotations | InputError] = {}
        self._pictures: dict[tuple[Path, str], list[Path | None]] = {}

    def best_for(self, run: Path) -> _Trial | InputError:
        """The labels that fit best, or else the likeliest refusal."""
        best, refusals = None, []
        for choice in islice(self.choices(run), _MOST_TRIED):
            try:
                trial = self._tried(choice | {"predictions": run})
            except InputError as error:
                refusals.append(error)
                continue
            if trial.fit.ends_the_search:
                return trial
            if best is None or trial.fit.merit > best.fit.merit:
                best = trial
        # A refusal that knows its cure is of files that do belong together.
        misread = next((error for error in refusals if isinstance(error, MisreadError)), None)
        return best if best and best.fit.is_possible else misread or best or refusals[0]

    def choices(self, run: Path) -> Iterator[Values]:
        """Labels that can be read, with their split, pictures and names. Raises if there are none."""
        failures, are_any, named = [], False, self._found.named_for(run)
        for path in _own_sequence(run) or self._found.likeliest_truths(run):
            for split in ("val", "test") if holds_every_split(path) else ("val",):
                data: Values = {"ground_truth": path} | ({} if split == "val" else {"split": split})
                try:
                    truth = self._truth(data)
                except InputError as error:
                    failures.append(error)
                    continue
                are_any = True
                if names := names_for_labels(truth.classes, path, self._found.names, named):
                    data["classes"] = names
                if (path, split) not in self._pictures:
                    self._pictures[path, split] = picture_places(truth, path, self._found.pictures)
                for place in self._pictures[path, split][:_PICTURES_TRIED]:
                    yield data | ({"images": place} if place else {})
        if not are_any:
            cure = "Give the folder that holds both the labels and the predictions."
            nothing = InputError(f"{self._found.top}: no ground truth was found there. {cure}")
            raise failures[0] if failures else nothing

    def _truth(self, data: Values) -> Annotations:
        key = tuple(data.get(name) for name in ("ground_truth", "split", Role.TRUTH.key))
        if key not in self._truths:
            try:
                self._truths[key] = read_truth(data["ground_truth"], DataSettings(**data), self._workers)
            except InputError as error:
                self._truths[key] = error
        if isinstance(truth := self._truths[key], InputError):
            raise truth
        return truth

    def _tried(self, data: Values) -> _Trial:
        """Takes up the settings that refusals propose. A file of names beats a guess from the boxes."""
        truth, settings = self._truth(data), DataSettings(**data)
        try:
            dataset, _ = with_predictions(
                truth, settings.predictions, settings, self._workers, MatchingSettings()
            )
            return _Trial(data, dataset, truth.format, fit_of(dataset))
        except MisreadError as error:
            proposed = {key: value for key, value in error.settings.items() if key not in data}
            if not proposed:
                raise
        if suggested := proposed.get("prediction_classes"):
            for names in names_like(suggested, self._found.names):
                with suppress(InputError):
                    return self._tried(data | {"prediction_classes": names})
        return self._tried(data | proposed)


def _own_sequence(run: Path) -> list[Path]:
    """Detections inside a MOT sequence are its own, though their frames pair up with any other's."""
    return [folder for folder in run.parents[:2] if is_file(folder / "gt" / "gt.txt")][:1]


def _with_metadata_found(trial: _Trial, found: Survey) -> _Trial:
    for path in found.tables[:_MOST_TRIED]:
        with suppress(InputError):
            dataset = with_metadata(trial.dataset, path)
            return replace(trial, data=trial.data | {"metadata": path}, dataset=dataset)
    return trial


def _in_likeliest_geometry(trial: _Trial, workers: Workers) -> tuple[Joined, MatchingSettings]:
    """The first that reads: masks do not without the images' sizes, for one. Otherwise, boxes.

    The search itself reads boxes alone, which takes well under half as long as reading masks.
    """
    protocol = "dota" if trial.format.startswith("DOTA") else "coco"
    for geometry in trial.dataset.geometries:
        matching = MatchingSettings.model_validate({"geometry": geometry, "protocol": protocol})
        with suppress(InputError):
            return read_dataset(DataSettings(**trial.data), workers, matching), matching
    return trial.dataset, MatchingSettings()


def _reason(outcome: _Trial | InputError) -> str:
    if isinstance(outcome, InputError):
        return str(outcome)
    return "It is of the training split." if outcome.fit.is_plain else outcome.fit.fault


def _nothing_fits(newest: _Trial | InputError, runs: list[Path]) -> InputError:
    others = f"\nNor do the older runs that were tried fit: {', '.join(map(str, runs[1:_MOST_TRIED]))}."
    if isinstance(newest, InputError):
        return InputError(f"{newest}{others}") if runs[1:] else newest
    return InputError(
        f"{runs[0]}: no labels were found that it fits. The nearest are {newest.data['ground_truth']}. "
        f"{newest.fit.fault} Predict on that split, or give the folder that holds its own labels. "
        "If the model is that weak, give data.ground_truth and data.predictions to `reporter run`."
        + (others if runs[1:] else "")
    )
