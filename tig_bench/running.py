"""Run a task through lm-eval, and save its samples."""

import re
from importlib.metadata import version
from pathlib import Path
from typing import Any

from tig_bench.models import CutShort, ModelSpec, load_model
from tig_bench.runs import Run, check_run_folder, load_run, save_run
from tig_data.bundle.reading import BUILTIN, open_bundle
from tig_data.errors import TigError, did_you_mean
from tig_data.files.inputs import PathLike

TASKS_FOLDER = Path(__file__).parent / "tasks"
TASKS = ("tig_macro", "tig_macro_zh", "tig_macro_choice")


def run(
    model: str | ModelSpec,
    task: str = "tig_macro",
    bundle: PathLike = BUILTIN,
    output: PathLike | None = None,
    limit: int | None = None,
    num_fewshot: int = 0,
    max_tokens: int | None = None,
    split: str = "test",
) -> Run:
    """Score a model. Answers are kept in the output folder as they come, so the same call resumes a stopped run."""
    spec = ModelSpec(model) if isinstance(model, str) else model
    if task not in TASKS:
        raise TigError(f"unknown task '{task}'{did_you_mean(task, {name: name for name in TASKS})}")
    is_choice = task == "tig_macro_choice"
    if is_choice and spec.base_url:
        raise TigError("a chat server gives no likelihoods for tig_macro_choice; use tig_macro, or a local model")
    opened = open_bundle(bundle)
    opened.rows(split)
    name = "--".join([Path(spec.model).name, task, opened.title.partition("@")[0]])
    folder = Path(output) if output else Path("runs") / re.sub(r"[^\w.-]", "_", name)
    check_run_folder(folder)

    from lm_eval import simple_evaluate
    from lm_eval.tasks import TaskManager

    loaded = load_model(spec)
    metadata = {"tig_bundle": str(bundle), "tig_split": split}
    evaluation = simple_evaluate(
        model=loaded.lm,
        tasks=[task],
        # lm-eval takes seconds to index all its own tasks.
        task_manager=TaskManager(include_defaults=False, include_path=str(TASKS_FOLDER), metadata=metadata),
        limit=limit,
        num_fewshot=num_fewshot,
        apply_chat_template=loaded.chat_template,
        gen_kwargs={"max_gen_toks": max_tokens} if max_tokens and not is_choice else None,
        use_cache=str(folder / "cache" / loaded.identity),
        bootstrap_iters=0,
    )
    config = evaluation["configs"][task]
    budget = None if is_choice else config["generation_kwargs"]["max_gen_toks"]
    samples = [_as_saved(sample, loaded.lm, budget) for sample in evaluation["samples"][task]]
    settings = {
        **loaded.settings,
        "chat_template": loaded.chat_template,
        "thinking": spec.thinking,
        "num_fewshot": num_fewshot,
        "max_tokens": budget,
        "split": split,
        "task_version": config["metadata"]["version"],
        "versions": {package: version(package) for package in ("think-in-games", "lm-eval")},
    }
    save_run(folder, spec.model, task, samples, settings)
    return load_run(folder, task)


def _as_saved(sample: dict[str, Any], lm: Any, budget: int | None) -> dict[str, Any]:
    """As lm-eval saves it, but with the prompt once and not once for each candidate."""
    prompt, reply = sample["arguments"][0][0], sample["filtered_resps"][0]
    saved = {key: value for key, value in sample.items() if key != "resps"}
    saved["arguments"] = {"gen_args_0": {"arg_0": prompt}}
    if budget and hasattr(lm, "tokenizer"):
        # Text may encode a little shorter than it was generated.
        saved["out_of_budget"] = float(len(lm.tok_encode(reply, add_special_tokens=False)) >= 0.98 * budget)
    elif budget:
        saved["out_of_budget"] = float(isinstance(reply, CutShort))
        saved["filtered_resps"] = [str(reply)]
    return saved
