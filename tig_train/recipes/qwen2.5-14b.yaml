# NOT RUN at this size. Meant for eight 80 GB GPUs, with DeepSpeed and vLLM installed.
# The model, the language, the 2,048 tokens and GRPO's steps are the paper's. All else is ours.
model: Qwen/Qwen2.5-14B-Instruct
language: zh
max_tokens: 2048
validation_items: 256
sft:
  num_train_epochs: 2
  per_device_train_batch_size: 4
  gradient_accumulation_steps: 2
  learning_rate: 1e-5
  warmup_steps: 20
  deepspeed: &sharded
    zero_optimization: {stage: 3, stage3_gather_16bit_weights_on_model_save: true}
    bf16: {enabled: auto}
    train_micro_batch_size_per_gpu: auto
    gradient_accumulation_steps: auto
    gradient_clipping: auto
grpo:
  max_steps: 600
  num_generations: 8
  per_device_train_batch_size: 8
  gradient_accumulation_steps: 4
  max_completion_length: 2048
  learning_rate: 1e-6
  use_vllm: true
  vllm_mode: colocate
  vllm_tensor_parallel_size: 4
  vllm_gpu_memory_utilization: 0.25
  deepspeed: *sharded
