"""Metrics alone. Nothing that only a diagnosis needs is imported from here."""

from dataclasses import dataclass
from typing import Unpack

from reporter.api.options import AnyPath, EvaluateOptions, settings_of
from reporter.boxes.dataset import Dataset
from reporter.config.naming import run_name
from reporter.config.settings import Settings
from reporter.measure.evaluation import evaluate_dataset
from reporter.read import read_dataset
from reporter.report.summary import Summary, evaluation_summary
from reporter.workers import Workers


@dataclass(frozen=True)
class Evaluation:
    summary: Summary


def evaluate(ground_truth: AnyPath, predictions: AnyPath, **options: Unpack[EvaluateOptions]) -> Evaluation:
    settings = settings_of(options, EvaluateOptions, ground_truth=ground_truth, predictions=predictions)
    return evaluation_of(read_dataset(settings.data, Workers(settings.workers)), settings)


def evaluation_of(dataset: Dataset, settings: Settings) -> Evaluation:
    measured = evaluate_dataset(dataset, settings.matching, Workers(settings.workers))
    return Evaluation(evaluation_summary(measured, run_name(settings)))
