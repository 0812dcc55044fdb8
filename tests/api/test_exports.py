import subprocess
import sys

import pytest

import reporter


def modules_after(code):
    script = f"import sys; {code}; print(*sys.modules)"
    return subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout.split()


def test_importing_the_package_loads_nothing_heavy():
    assert not {"numpy", "pydantic"} & set(modules_after("import reporter; reporter.InputError"))


def test_metrics_load_nothing_that_only_a_diagnosis_needs(harbour):
    files = f"reporter.evaluate({str(harbour / 'data.yaml')!r}, {str(harbour / 'predictions/baseline')!r})"
    arrays = "c = reporter.Collector(); c.add('a', {'boxes': [0, 0, 9, 9], 'labels': 0}, None); c.evaluate()"
    loaded = set(modules_after(f"import reporter; {files}; {arrays}"))
    assert not loaded & {
        "cv2",
        "jinja2",
        "mlflow",
        "pandas",
        "scipy",
        "sklearn",
        "torch",
        "reporter.api.pipeline",
    }


@pytest.mark.parametrize("name", reporter.__all__)
def test_every_public_name_is_listed_and_documented(name):
    assert name in dir(reporter)
    assert getattr(reporter, name).__name__ == name
    assert getattr(reporter, name).__doc__


def test_an_unknown_name_is_an_attribute_error():
    assert not hasattr(reporter, "evalute")
