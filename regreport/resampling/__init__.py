"""Samplers, the batched refit and the rules that turn draws into intervals."""
