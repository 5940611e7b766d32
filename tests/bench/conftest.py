import pytest


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    from support.tiny_models import save_tiny_model

    return save_tiny_model(tmp_path_factory.mktemp("tiny"))
