import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

# Set NOISESCOPE_TEST_PLATFORM=xcb to watch the window tests on a real or virtual display.
os.environ["QT_QPA_PLATFORM"] = os.environ.get("NOISESCOPE_TEST_PLATFORM", "offscreen")

# Test files run side by side, one to a core. Threads within each would only get in the way.
for pool in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ.setdefault(pool, "1")

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("NOISESCOPE_TEST_EXAMPLES", "60")),
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """Models' outputs are never read from the user's cache, nor left in it."""
    os.environ["NOISESCOPE_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def data():
    """Real data sets and other tools' answers, which are not ours to publish."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the reference data folder ../shared/data is absent")
    return folder


@pytest.fixture
def write(tmp_path):
    """Write text or bytes to a new file, and return its path."""

    def write(content, name="table.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture(scope="session")
def resnet18():
    """The hub name of a real model, once it is in the local cache."""
    from huggingface_hub import hf_hub_download

    name = "timm/resnet18.a1_in1k"
    try:
        for file in ("config.json", "model.safetensors"):
            hf_hub_download(name, file)
    except Exception as error:
        pytest.skip(f"{name} cannot be downloaded: {type(error).__name__}")
    return name
