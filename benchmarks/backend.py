"""The fast backend against stock `hf`, on the built-in bundle's prompts. Prints the table in docs/results.md."""

import time

import click
from lm_eval.api.instance import Instance
from lm_eval.models.huggingface import HFLM

from tig_bench import Prompter
from tig_bench.backend.model import SharedPrefixLM
from tig_bench.models import CPU_BATCH
from tig_data import open_bundle


def timed(method, pairs, items):
    """Seconds per item, and the results."""
    start = time.perf_counter()
    results = method([Instance("", {}, pair, 0) for pair in pairs], disable_tqdm=True)
    return (time.perf_counter() - start) / items, results


def chats(lm, prompter, items):
    states = open_bundle().rows("validation").head(items).collect()["state"]
    return [lm.apply_chat_template([{"role": "user", "content": prompter.prompt(state)}]) for state in states]


def choice(fast, stocks, items, stock_items):
    prompter = Prompter(reasoning=False)
    pairs = [(prompt, name) for prompt in chats(fast, prompter, items) for name in prompter.names.values()]
    ours, our_results = timed(fast.loglikelihood, pairs, items)
    theirs = {lm: timed(lm.loglikelihood, pairs[: stock_items * len(prompter.names)], stock_items) for lm in stocks}
    gap = max(
        abs(a - b) for _, results in theirs.values() for (a, _), (b, _) in zip(our_results, results, strict=False)
    )
    return ours, theirs, f"log-probabilities within {gap:.0e}"


def generation(fast, stocks, items, tokens):
    prompter = Prompter()
    options = {"until": [prompter.stop], "max_gen_toks": tokens, "do_sample": False}
    pairs = [(prompt, options) for prompt in chats(fast, prompter, items)]
    ours, our_texts = timed(fast.generate_until, pairs, items)
    theirs = {lm: timed(lm.generate_until, pairs, items) for lm in stocks}
    same = min(sum(a == b for a, b in zip(our_texts, texts, strict=True)) for _, texts in theirs.values())
    return ours, theirs, f"{same} of {items} texts the same"


@click.command(context_settings={"show_default": True})
@click.argument("work", nargs=-1, type=click.Choice(["choice", "generation"]))
@click.option("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
@click.option("--device", default="cpu")
@click.option("--batch-size", "batch_sizes", default=(1, 4, 8), multiple=True, help="To try for stock.")
@click.option("--items", default=8)
@click.option("--stock-items", default=1, help="For choice, on which stock takes a minute an item.")
@click.option("--tokens", default=64)
def main(work, model, device, batch_sizes, items, stock_items, tokens):
    fast = SharedPrefixLM(model, device=device, dtype="float32", batch_size=CPU_BATCH)
    stocks = [HFLM(fast.model, tokenizer=fast.tokenizer, batch_size=size) for size in batch_sizes]
    timed(stocks[0].loglikelihood, [("Warm up " * 300, " now")], 1)
    print("| work | fast, s an item | stock, s an item (batch size) | ratio to the best | agreement |")
    print("| --- | --- | --- | --- | --- |")
    for name in work or ("choice", "generation"):
        ours, theirs, agreement = (
            choice(fast, stocks, items, stock_items) if name == "choice" else generation(fast, stocks, items, tokens)
        )
        each = ", ".join(f"{seconds:.1f} ({lm.batch_size})" for lm, (seconds, _) in theirs.items())
        best = min(seconds for seconds, _ in theirs.values())
        print(f"| {name} | {ours:.2f} | {each} | {best / ours:.1f}x | {agreement} |")


if __name__ == "__main__":
    main()
