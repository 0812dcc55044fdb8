from reporter.report.html.listings import choose_listings
from reporter.report.html.picks import pick_examples
from tests.browser.reports import report_of, with_pictures
from tests.scenes import A, Z, dataset_of


def test_examples_with_a_picture_come_before_clearer_ones_without(tmp_path):
    predictions = [(n, 0, Z, 0.99 - n / 1000) for n in range(60)]
    dataset = with_pictures(
        dataset_of([(n, 0, A) for n in range(60)], predictions, size=(100, 100)), tmp_path
    )
    for name in dataset.images.names[:40]:
        (tmp_path / name).unlink()
    analysis = report_of(dataset, audit=False).analysis
    picks = pick_examples(analysis, choose_listings(analysis, 2), 32, 1000)
    first = {group.key: picked[0].images[:4].tolist() for group, picked in picks.groups}
    assert min(first["error-background"]) >= 40
    assert min(first["error-missed"]) >= 40
