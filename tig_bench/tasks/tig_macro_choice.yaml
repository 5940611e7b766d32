task: tig_macro_choice
class: !function tig_bench.task.ChoiceTask
output_type: multiple_choice
test_split: test
metric_list: []
metadata: {version: 1}
