"""Time competitors against each other."""

import time


def best_seconds(*competitors, repeats=3):
    """Each function's best time. They take turns, so that a busy moment does not favour one of them."""
    best = [float("inf")] * len(competitors)
    for _ in range(repeats):
        for index, competitor in enumerate(competitors):
            start = time.perf_counter()
            competitor()
            best[index] = min(best[index], time.perf_counter() - start)
    return best


def report(work, ours, peer, theirs):
    print(f"{work:58} {ours:8.3f} s   {peer:22} {theirs:8.3f} s   {theirs / ours:7.2f}x", flush=True)
