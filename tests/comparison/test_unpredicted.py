"""A class that the baseline never predicts hides no loss on the others."""

from dataclasses import replace

from tests.comparison.runs import compared
from tests.comparison.test_fairness import GATES, passes, scene


def never_predicting(dataset, label):
    return replace(dataset, predictions=dataset.predictions.take(dataset.predictions.label != label))


def test_a_loss_on_the_other_classes_fails_the_gates():
    comparison = compared(never_predicting(scene(), 2), scene(0.75), GATES)
    assert passes(comparison) == [False, False]
    (doubt,) = comparison.doubts
    assert (doubt.name, "'traffic light'" in doubt.text) == ("classes_not_predicted", True)


def test_learning_a_class_at_no_cost_is_a_gain():
    comparison = compared(never_predicting(scene(), 2), scene(), GATES)
    assert (comparison.verdict, passes(comparison)) == ("better", [True, True])
