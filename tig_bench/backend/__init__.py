"""An lm-eval model backend for prompts that share their start."""
