include: tig_macro.yaml
task: tig_macro_zh
class: !function tig_bench.task.ChineseTask
metadata: {version: 1}
