import os
import shutil

import numpy as np
import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


def skip_outside_ci(reason):
    if os.environ.get("CI"):
        pytest.fail(f"{reason}, and CI may not skip")
    pytest.skip(reason)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="session", autouse=True)
def private_vector_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DREAMLABEL_CACHE", str(tmp_path_factory.mktemp("vectors")))
        yield


@pytest.fixture(scope="session")
def chromium_path():
    found = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    return found or skip_outside_ci("no Chromium on PATH")


@pytest.fixture(scope="session")
def hub():
    from huggingface_hub import hf_hub_download

    try:
        hf_hub_download("sentence-transformers/all-MiniLM-L6-v2", "config.json")
    except Exception as error:
        skip_outside_ci(f"the model hub is out of reach ({type(error).__name__})")


@pytest.fixture(autouse=True)
def marked_requirements(request):
    for marker, fixture in ("hub", "hub"), ("browser", "chromium_path"):
        if request.node.get_closest_marker(marker):
            request.getfixturevalue(fixture)
