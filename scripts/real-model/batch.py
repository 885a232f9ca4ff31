"""Greedy decoding of many prompts at once, for a CPU.

A step costs about the same for one reply as for thirty, since its time goes into reading
the weights. So the tokens of all open replies go through the model as one row, and only
attention keeps them apart.
"""

import itertools
import operator
import queue
from collections import deque
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any

import torch
from transformers import AttentionInterface, AutoModelForCausalLM

# The chats of a group differ late, and a chat's next request repeats its last one.
KEPT_FOR_REUSE = 48


@dataclass
class Job:
    """One prompt, and the reply so far."""

    tokens: list[int]
    limit: int
    """The length at which the reply is cut off, with the prompt."""
    done: Future[None] = field(default_factory=Future)
    memory: torch.Tensor = field(default_factory=lambda: torch.empty(0))
    """Keys and values, by layer, key or value, head, and token."""
    read: int = 0
    """How many of the tokens are in memory."""


def attend_apart(
    layer: Any, query: Any, key: Any, value: Any, _mask: Any, *, jobs: list[Job], **_: Any
) -> tuple[torch.Tensor, None]:
    """Let each job's stretch of the row attend to that job's memory alone."""
    lengths = [len(job.tokens) - job.read for job in jobs]
    stretches = (tensor.split(lengths, dim=2) for tensor in (query, key, value))
    outputs = []
    for job, queries, new_keys, new_values in zip(jobs, *stretches, strict=True):
        end = len(job.tokens)
        keys, values = job.memory[layer.layer_idx, :, None, :, :end]
        keys[:, :, job.read :] = new_keys
        values[:, :, job.read :] = new_values
        earlier = torch.ones(end - job.read, end, dtype=torch.bool).tril(job.read)
        outputs.append(
            torch.nn.functional.scaled_dot_product_attention(
                queries, keys, values, attn_mask=earlier, enable_gqa=True
            )
        )
    return torch.cat(outputs, dim=2).transpose(1, 2), None


def shared_opening(one: list[int], other: list[int]) -> int:
    return sum(itertools.takewhile(bool, map(operator.eq, one, other)))


class Decoder:
    def __init__(self, name: str, end_token: int) -> None:
        AttentionInterface.register("apart", attend_apart)
        self.model: Any = AutoModelForCausalLM.from_pretrained(
            name, dtype=torch.bfloat16, attn_implementation="apart"
        )
        self.end_token = end_token
        self.waiting: queue.Queue[Job] = queue.Queue()
        self.started: deque[Job] = deque(maxlen=KEPT_FOR_REUSE)

    def complete(self, prompt: list[int], max_tokens: int) -> list[int]:
        """Wait for the reply to a prompt. Any thread may call this while another is in run."""
        job = Job(list(prompt), limit=len(prompt) + max_tokens)
        self.waiting.put(job)
        job.done.result()
        return job.tokens[len(prompt) :]

    def run(self) -> None:
        active: list[Job] = []
        with torch.inference_mode():
            while True:
                while not active or not self.waiting.empty():
                    active += self.step([self.start(self.waiting.get())])
                active = self.step(active)

    def start(self, job: Job) -> Job:
        """Give a job its memory, with the longest opening that another job has already read."""
        config = self.model.config
        head_size = config.hidden_size // config.num_attention_heads
        shape = (config.num_hidden_layers, 2, config.num_key_value_heads, job.limit, head_size)
        job.memory = torch.empty(shape, dtype=torch.bfloat16)
        for other in self.started:
            shared = shared_opening(job.tokens[:-1], other.tokens[: other.read])
            if shared > job.read:
                job.memory[..., :shared, :] = other.memory[..., :shared, :]
                job.read = shared
        self.started.append(job)
        return job

    def step(self, jobs: list[Job]) -> list[Job]:
        """Add a token to each job, and return those that are not finished."""
        row = [token for job in jobs for token in job.tokens[job.read :]]
        positions = [at for job in jobs for at in range(job.read, len(job.tokens))]
        last_of_each = torch.tensor([len(job.tokens) - job.read for job in jobs]).cumsum(0) - 1
        logits = self.model(
            input_ids=torch.tensor([row]),
            position_ids=torch.tensor([positions]),
            logits_to_keep=last_of_each,
            use_cache=False,
            jobs=jobs,
        ).logits
        unfinished = []
        for job, token in zip(jobs, logits[0].argmax(-1).tolist(), strict=True):
            job.read = len(job.tokens)
            job.tokens.append(token)
            if token == self.end_token or len(job.tokens) == job.limit:
                job.done.set_result(None)
            else:
                unfinished.append(job)
        return unfinished
