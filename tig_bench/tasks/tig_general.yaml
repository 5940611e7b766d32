# The paper's check that training kept a model's general ability, on the parts that lm-eval has.
group: tig_general
task: [mmlu, ceval-valid, bbh, ifeval]
metadata: {version: 1}
