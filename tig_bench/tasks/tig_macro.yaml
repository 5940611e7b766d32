task: tig_macro
class: !function tig_bench.task.MacroTask
output_type: generate_until
test_split: test
metric_list: []
# Prompt and budget together fit lm-eval's default context of 2,048 tokens.
generation_kwargs: {max_gen_toks: 1024, do_sample: false, temperature: 0}
metadata: {version: 1}
