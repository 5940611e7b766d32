"""Run a task through lm-eval, and save its samples."""

import hashlib
import re
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from tig_bench.models import CutShort, LoadedModel, ModelSpec, load_model
from tig_bench.runs import Run, check_run_folder, load_run, save_run
from tig_data.bundle.reading import BUILTIN, open_bundle
from tig_data.errors import TigError, did_you_mean
from tig_data.files.inputs import PathLike

TASKS_FOLDER = Path(__file__).parent / "tasks"
TASKS = ("tig_macro", "tig_macro_zh", "tig_macro_choice")
FEWSHOT_SEED = 1234  # lm-eval's default


def run(
    model: str | ModelSpec,
    task: str = "tig_macro",
    bundle: PathLike = BUILTIN,
    output: PathLike | None = None,
    limit: int | None = None,
    num_fewshot: int = 0,
    max_tokens: int = 1024,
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
    # Runs that differ in anything get different folders, so that none replaces another's samples.
    variant = hashlib.sha256(repr((spec, opened.title, limit, num_fewshot, max_tokens, split)).encode()).hexdigest()
    name = re.sub(r"[^\w.-]", "_", f"{Path(spec.model).name}--{task}--{variant[:8]}")
    folder = Path(output) if output else Path("runs") / name
    check_run_folder(folder)

    loaded = load_model(replace(spec, thinking=False) if is_choice else spec)
    budget = None if is_choice else max_tokens
    metadata = {"tig_bundle": str(bundle), "tig_split": split}
    evaluation = _evaluate(loaded, task, metadata, limit, num_fewshot, budget, folder / "cache")
    samples = [_as_saved(sample, loaded.lm, budget) for sample in evaluation["samples"][task]]
    settings = {
        **loaded.settings,
        "chat_template": loaded.chat_template,
        "thinking": spec.thinking,
        "num_fewshot": num_fewshot,
        "max_tokens": budget,
        "split": split,
        "task_version": evaluation["versions"][task],
        "versions": {package: version(package) for package in ("think-in-games", "lm-eval")},
    }
    save_run(folder, spec.model, task, samples, settings)
    return load_run(folder, task)


def _evaluate(
    loaded: LoadedModel,
    task: str,
    metadata: dict[str, str],
    limit: int | None,
    num_fewshot: int,
    budget: int | None,
    cache: Path,
) -> Any:
    """What `lm_eval` does, without the seconds that it takes to index its own tasks and describe the machine."""
    from lm_eval.api.model import CachingLM
    from lm_eval.evaluator import evaluate
    from lm_eval.tasks import TaskManager

    tasks = TaskManager(include_defaults=False, include_path=str(TASKS_FOLDER), metadata=metadata).load([task])
    chosen = tasks["tasks"][task]
    chosen.set_config("num_fewshot", num_fewshot)
    chosen.set_fewshot_seed(FEWSHOT_SEED)
    if budget:
        chosen.set_config("generation_kwargs", {"max_gen_toks": budget}, update=True)
    lm = CachingLM(loaded.lm, str(cache / f"{loaded.identity}.db"))
    chat = loaded.chat_template
    return evaluate(
        lm=lm, task_dict=tasks, limit=limit, bootstrap_iters=0, apply_chat_template=chat, fewshot_as_multiturn=chat
    )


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
