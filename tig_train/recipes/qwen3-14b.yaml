# NOT RUN at this size.
extends: qwen2.5-14b
model: Qwen/Qwen3-14B
thinking: true
grpo: {max_steps: 2000}
