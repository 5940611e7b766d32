import pytest

from tig_train import load_recipe, sft


@pytest.fixture(scope="session")
def quick():
    """`nano`, cut down to seconds."""
    recipe = load_recipe("nano").changed(
        "sft", {"max_steps": 4, "per_device_train_batch_size": 8, "validation_items": 8}
    )
    return recipe.changed("grpo", {"max_steps": 4, "per_device_train_batch_size": 32, "learning_rate": 1e-4})


@pytest.fixture(scope="session")
def warm(quick, bundle, tmp_path_factory):
    """A model that knows the format, so that GRPO has a signal."""
    return sft(quick, bundle.folder, tmp_path_factory.mktemp("warm"), max_steps=70, warmup_steps=0, learning_rate=3e-3)
