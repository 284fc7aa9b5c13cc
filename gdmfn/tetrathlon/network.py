"""The Tetrathlon network of Do et al. (2021), and its single-task counterpart."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from tokenizers import Encoding, Tokenizer
from torch import Tensor, nn

from gdmfn.devices import fast_precision
from gdmfn.language.batching import by_length, padded
from gdmfn.progress import SILENT, Progress
from gdmfn.tetrathlon.questions import MOST_ANSWERS, QUESTIONS, TASKS, prepare

# The longest text that is asked whole, and that training sees.
WINDOW_TOKENS = 96
_FEATURE_LAYERS = 4


@dataclass(frozen=True)
class Prompt:
    """A text as the encoder reads it. `text_starts` is the first token after the question."""

    task: int
    tokens: list[int]
    text_starts: int


@dataclass(frozen=True)
class _Frame:
    """The tokens around a text, and the first and last token of each answer."""

    before: list[int]
    after: list[int]
    spans: list[tuple[int, int]]


class AnswerNetwork(nn.Module):
    """An encoder that scores the answers to a question about a text.

    With `task=None` it is Tetrathlon. It reads `[CLS] question [SEP] text [SEP]`, and an answer's
    score is the start logit of its first token in the question plus the end logit of its last.
    No other span is scored, so the answer is never nonsense. With a `task` it is that task's
    classifier, on the `[CLS]` of the text alone.
    """

    temperatures: Tensor
    _spans: Tensor
    _invalid: Tensor

    def __init__(self, encoder: Any, tokenizer: Tokenizer, task: str | None = None) -> None:
        super().__init__()
        encoder.pooler = None
        tokenizer.no_padding()
        tokenizer.no_truncation()
        self.encoder, self.tokenizer, self.task = encoder, tokenizer, task
        self.head = nn.Linear(encoder.config.hidden_size, MOST_ANSWERS if task else 2)
        self._frames = [self._frame(name) for name in TASKS]
        spans = [(frame.spans * 2)[:MOST_ANSWERS] for frame in self._frames]
        counts = torch.tensor([len(question.answers) for question in QUESTIONS.values()])
        invalid = torch.arange(MOST_ANSWERS) >= counts[:, None]
        self.register_buffer("temperatures", torch.ones(len(TASKS)))
        self.register_buffer("_spans", torch.tensor(spans), persistent=False)
        self.register_buffer("_invalid", invalid, persistent=False)

    @property
    def device(self) -> str:
        return str(self.temperatures.device)

    @property
    def feature_width(self) -> int:
        config = self.encoder.config
        return min(_FEATURE_LAYERS, config.num_hidden_layers) * config.hidden_size

    def ready(self, device: str) -> "AnswerNetwork":
        """Set up for answering: on the device, with the encoder at its quickest precision."""
        self.to(device).eval().encoder.to(fast_precision(device))
        return self

    def tokenise(self, texts: Sequence[str]) -> list[Encoding]:
        return self.tokenizer.encode_batch(list(texts), add_special_tokens=False)

    def prompts(self, tasks: Sequence[str], texts: Sequence[str]) -> list[Prompt]:
        """One for each task and its text. Only the window is read: split longer texts first."""
        distinct = list(dict.fromkeys(texts))
        encodings = self.tokenise([prepare(text) for text in distinct])
        ids = {text: one.ids[:WINDOW_TOKENS] for text, one in zip(distinct, encodings, strict=True)}
        prompts = []
        for task, text in zip(map(TASKS.index, tasks), texts, strict=True):
            frame = self._frames[task]
            prompts.append(Prompt(task, frame.before + ids[text] + frame.after, len(frame.before)))
        return prompts

    def forward(self, prompts: Sequence[Prompt]) -> tuple[Tensor, Tensor]:
        """Uncalibrated answer logits, and the `[CLS]` of the last four layers side by side."""
        config, device = self.encoder.config, self.device
        tokens, mask = padded([one.tokens for one in prompts], config.pad_token_id or 0, device)
        tasks, starts = torch.tensor([(one.task, one.text_starts) for one in prompts]).to(device).T
        inputs = {"input_ids": tokens, "attention_mask": mask}
        if self.task is None and getattr(config, "type_vocab_size", 1) > 1:
            places = torch.arange(tokens.shape[1], device=device)
            inputs["token_type_ids"] = (places >= starts[:, None]).long()
        layers = self.encoder(**inputs, output_hidden_states=True).hidden_states[1:]
        if self.task:
            logits = self.head(layers[-1][:, 0].float())
        else:
            logits = self.head(layers[-1].float()).gather(1, self._spans[tasks]).sum(2)
        features = torch.cat([layer[:, 0] for layer in layers[-_FEATURE_LAYERS:]], dim=1)
        return logits.float().masked_fill(self._invalid[tasks], -1e4), features.float()

    @torch.inference_mode()
    def read(
        self, prompts: Sequence[Prompt], progress: Progress = SILENT, features: bool = False
    ) -> np.ndarray:
        """Calibrated logits, (prompts, 3); or with `features`, (prompts, `feature_width`)."""
        found = np.zeros((len(prompts), self.feature_width if features else MOST_ANSWERS), "f4")
        lengths, done = np.array([len(prompt.tokens) for prompt in prompts], int), 0
        batches = by_length(
            lengths, self.device, lambda rows: self([prompts[r] for r in rows])[features]
        )
        for rows, encodings in batches:
            found[rows], done = encodings, done + lengths[rows].sum()
            progress.report("Reading texts", done / lengths.sum())
        if features:
            return found
        return found / self.temperatures.cpu().numpy()[[prompt.task for prompt in prompts], None]

    def _frame(self, task: str) -> _Frame:
        """Let the tokenizer place its own special tokens, around a stand-in for the text."""
        question = QUESTIONS[task]
        parts = ("a",) if self.task else (question.text, "a")
        encoding = self.tokenizer.encode(*parts)
        text = [at for at, part in enumerate(encoding.sequence_ids) if part == len(parts) - 1]
        spans: list[Any] = [(0, 0)] * len(question.answers)
        if not self.task:
            characters = map(question.span, question.answers)
            spans = [
                (encoding.char_to_token(a), encoding.char_to_token(b - 1)) for a, b in characters
            ]
        return _Frame(encoding.ids[: text[0]], encoding.ids[text[-1] + 1 :], spans)
