"""A model of a few million parameters with random weights, and a tokenizer fitted to a bundle's train prompts."""

from pathlib import Path

from tokenizers import Regex, Tokenizer, decoders, models, pre_tokenizers, trainers
from transformers import AutoConfig, AutoModelForCausalLM, PreTrainedTokenizerFast, set_seed

from tig_bench.prompts import Prompter
from tig_data.bundle.reading import Bundle
from tig_data.files.outputs import new_folder

VOCABULARY = 6000
SAMPLE_ROWS = 5000
SIZES = {"hidden_size": 128, "intermediate_size": 256, "num_hidden_layers": 2, "num_attention_heads": 8}
END, PAD, REPLY = "<|end|>", "<|pad|>", "<|reply|>"
CHAT_TEMPLATE = (
    f"{{% for m in messages %}}{{{{ m.content + ('{REPLY}' if m.role == 'user' else '{END}') }}}}{{% endfor %}}"
)


def create_nano(folder: Path, bundle: Bundle, prompter: Prompter, seed: int) -> None:
    states = bundle.rows("train").select("state").head(SAMPLE_ROWS).collect()["state"]
    core = Tokenizer(models.BPE())
    # A token may hold a key with its value, like "hp":94, so that a small model can tell what it means.
    facts = pre_tokenizers.Split(Regex(r"""["\]}]*,["{]*|[\[{]"?| (?=[a-z]*[\d(A-Z])"""), "merged_with_previous")
    core.pre_tokenizer = pre_tokenizers.Sequence([facts, pre_tokenizers.ByteLevel(False, use_regex=False)])
    core.decoder = decoders.ByteLevel()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(
        vocab_size=VOCABULARY, special_tokens=[END, PAD, REPLY], initial_alphabet=alphabet, show_progress=False
    )
    core.train_from_iterator((prompter.prompt(state).removeprefix(prompter.fixed_part) for state in states), trainer)
    # The instructions never change, so they teach this model nothing, and one token stands for them.
    core.add_tokens([prompter.fixed_part, "<think>", "</think>", *map(prompter.answer, prompter.names)])
    tokenizer = PreTrainedTokenizerFast(
        tokenizer_object=core, eos_token=END, pad_token=PAD, chat_template=CHAT_TEMPLATE
    )  # type: ignore[no-untyped-call]
    ends = {"bos_token_id": None, "eos_token_id": tokenizer.eos_token_id, "pad_token_id": tokenizer.pad_token_id}
    config = AutoConfig.for_model(
        "llama", vocab_size=len(tokenizer), max_position_embeddings=4096, initializer_range=0.05, **SIZES, **ends
    )
    set_seed(seed)
    with new_folder(folder) as new:
        AutoModelForCausalLM.from_config(config).save_pretrained(new)  # type: ignore[no-untyped-call]
        tokenizer.save_pretrained(new)
