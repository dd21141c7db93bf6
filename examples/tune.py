"""Fine-tunes a model with TRL on the rows of a fimbeam data set. It does not need fimbeam itself."""

import argparse
from bisect import bisect_right
from itertools import accumulate

import torch
from datasets import Dataset, load_dataset
from transformers import AutoModelForCausalLM, AutoTokenizer, PreTrainedModel, set_seed
from trl import SFTConfig, SFTTrainer


def main(arguments: list[str] | None = None) -> SFTTrainer:
    options = parser().parse_args(arguments)
    set_seed(options.seed)
    rows = load_dataset(options.data, split="train")
    tokenizer = AutoTokenizer.from_pretrained(f"{options.data}/tokenizer")
    model = AutoModelForCausalLM.from_pretrained(options.model, dtype=torch.float32)
    if len(tokenizer) > model.get_input_embeddings().num_embeddings:
        model.resize_token_embeddings(len(tokenizer))
    if options.top_layers:
        train_only_top(model, options.top_layers)
    has_gpu = torch.cuda.is_available()
    settings = SFTConfig(
        options.output,
        max_length=None,  # TRL would cut examples at 1,024 tokens, and the suggestion is at their end.
        num_train_epochs=1,
        learning_rate=options.learning_rate,
        warmup_steps=10,
        per_device_train_batch_size=1,  # No time then goes on padding.
        gradient_accumulation_steps=options.batch_size,
        use_cpu=options.cpu_bf16,
        bf16=options.cpu_bf16 or (has_gpu and torch.cuda.is_bf16_supported()),
        gradient_checkpointing=has_gpu,
        save_strategy="no",
        report_to="none",
        seed=options.seed,
    )
    rows = first_tokens(rows, options.tokens) if options.tokens else rows
    trainer = SFTTrainer(model, settings, train_dataset=rows, processing_class=tokenizer)
    trainer.train()
    trainer.save_model()
    return trainer


def first_tokens(rows: Dataset, tokens: int) -> Dataset:
    """The rows are shuffled already, so the first ones are a fair sample."""
    if "input_ids" not in rows.column_names:
        raise SystemExit("--tokens needs rows of ids. Build with --format parquet.")
    totals = list(accumulate(map(len, rows["input_ids"])))
    if totals[-1] < tokens:
        raise SystemExit(f"The data set has only {totals[-1]:,} training tokens. Lower --tokens, or build more.")
    return rows.take(bisect_right(totals, tokens))


def train_only_top(model: PreTrainedModel, layers: int) -> None:
    model.requires_grad_(False)
    model.base_model.layers[-layers:].requires_grad_(True)


def parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", help="the folder that `fimbeam build` wrote")
    parser.add_argument("model", help="the hub name or folder of the model whose tokenizer the build used")
    parser.add_argument("output", help="the folder for the tuned model")
    parser.add_argument("--tokens", type=int, help="train on only so many tokens")
    parser.add_argument("--top-layers", type=int, help="train only so many layers, which is quicker")
    parser.add_argument("--cpu-bf16", action="store_true", help="quicker on a CPU that has bfloat16 instructions")
    parser.add_argument("--learning-rate", type=float, default=2e-5)
    parser.add_argument("--batch-size", type=int, default=8, help="the rows in one step")
    parser.add_argument("--seed", type=int, default=0)
    return parser


if __name__ == "__main__":
    main()
