"""A progress bar that only a long fit shows."""

import time
from collections.abc import Iterator

PATIENCE = 2.0  # seconds of work before a bar appears; waiting on a busy machine is not work


def progress(steps: int, description: str) -> Iterator[int]:
    """Count like `range(steps)`, with a bar once the loop has run for a couple of seconds."""
    start, step = time.thread_time(), 0
    while step < steps and time.thread_time() - start < PATIENCE:
        yield step
        step += 1
    if step < steps:
        from tqdm import tqdm

        yield from tqdm(range(step, steps), description, total=steps, initial=step, leave=False)
