"""The lm-eval tasks. The YAML files in tasks/ name these classes."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any

import datasets
from lm_eval.api.task import ConfigurableTask

from tig_bench.answers import generated_answer, likeliest
from tig_bench.items import items_of
from tig_bench.metrics import BETTER_LOW, aggregation_of, marks, ranking_marks, sample_metrics
from tig_bench.prompts import Language, Prompter
from tig_data.bundle.reading import BUILTIN, open_bundle
from tig_data.errors import TigError, did_you_mean

OPTIONS = ("tig_bundle", "tig_split")
FEWSHOT_POOL = 2000  # rows are shuffled, so the first are a fair sample

Item = Mapping[str, Any]


class MacroTask(ConfigurableTask):  # type: ignore[misc]
    """Reason, then answer."""

    language: Language = "en"
    reasoning = True

    def __init__(self, config: dict[str, Any]) -> None:
        config = {key: value for key, value in config.items() if key != "class"}
        options = config["metadata"] = dict(config["metadata"])
        try:
            for name in options:
                if name.startswith("tig") and name not in (*OPTIONS, "tig_data"):
                    raise TigError(f"unknown option '{name}'{did_you_mean(name, {n: n for n in OPTIONS})}")
            bundle = open_bundle(options.get("tig_bundle", BUILTIN))
            self._splits = {"test": items_of(bundle, options.get("tig_split", "test"))}
            if "train" in bundle.splits:
                self._splits["train"] = items_of(bundle, "train", FEWSHOT_POOL)
        except TigError as error:
            raise SystemExit(f"{config['task']}: {error}") from None  # lm-eval would print a traceback
        options["tig_data"] = bundle.title
        logging.getLogger("lm_eval").info("%s scores the bundle %s", config["task"], bundle.title)
        if bundle.manifest.simulated:
            config["task_alias"] = f"{config['task']} (simulated)"
        self.prompter = Prompter(bundle.manifest.game, bundle.manifest.candidates, self.language, self.reasoning)
        if self.reasoning:
            config["generation_kwargs"] = {"until": [self.prompter.stop], **config["generation_kwargs"]}
        else:
            config["doc_to_choice"] = list(self.prompter.names.values())
        super().__init__(config=config)

    def download(self, *_: Any, **__: Any) -> None:
        splits = {name: datasets.Dataset(items.to_arrow(), fingerprint=name) for name, items in self._splits.items()}
        self.dataset = datasets.DatasetDict(splits)

    def fewshot_docs(self) -> Any:
        return self.dataset.get("train")

    def fewshot_context(self, doc: Item, num_fewshot: int, *args: Any, **kwargs: Any) -> Any:
        if num_fewshot > len(self.dataset.get("train", ())):
            raise SystemExit(f"{self.config.task}: the bundle has too few train rows for {num_fewshot} examples")
        return super().fewshot_context(doc, num_fewshot, *args, **kwargs)

    def doc_to_text(self, doc: Item, doc_to_text: Any = None) -> str:
        return self.prompter.prompt(doc["state"])

    def doc_to_target(self, doc: Item, doc_to_target: Any = None) -> str:
        return self.prompter.answer(doc["label"]) if self.reasoning else self.prompter.names[doc["label"]]

    def process_results(self, doc: Item, results: Sequence[Any]) -> dict[str, Any]:
        prompt = self.instances[0].args[0] if self.instances else ""
        # With think_end_token, lm-eval has removed the reasoning and its closing tag.
        prompt = "" if self.config.metadata.get("think_end_token") else prompt
        answer = generated_answer(prompt, results[0], self.prompter.names)
        return sample_metrics(doc, marks(answer, doc["label"]), answer)

    def aggregation(self) -> dict[str, Any]:
        return {name: aggregation_of(name) for name in self._metric_names()}

    def higher_is_better(self) -> dict[str, bool]:
        return {name: name not in BETTER_LOW for name in self._metric_names()}

    def _metric_names(self) -> list[str]:
        results = [""] if self.reasoning else [(0.0, False)] * len(self.prompter.names)
        return list(self.process_results(self.task_docs[0], results))


class ChineseTask(MacroTask):
    language = "zh"


class ChoiceTask(MacroTask):
    """The likeliest candidate, with no reasoning."""

    reasoning = False

    def process_results(self, doc: Item, results: Sequence[Any]) -> dict[str, Any]:
        likelihoods, names = [float(result[0]) for result in results], self.prompter.names
        answer = likeliest(dict(zip(names, likelihoods, strict=True)))
        per_letter = likeliest({key: value / len(names[key]) for key, value in zip(names, likelihoods, strict=True)})
        marked = ranking_marks(answer, doc["label"])
        return sample_metrics(doc, marked | {"acc_norm": marks(per_letter, doc["label"])["acc"]}, answer)
