"""The speed and memory benchmarks, with their baselines, in one run."""
