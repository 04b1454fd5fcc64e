"""The names of De Marzo et al.'s studies, models and pairs of opinions."""

from typing import Literal

from herdlib.origin import Origin

LETTERS = Origin("re-analysed", "ten models choosing a letter (De Marzo et al. 2024)")
OPINIONS = Origin("re-analysed", "nine models choosing an opinion (De Marzo et al. 2026)")
BOTH = Origin("re-analysed", "large models (De Marzo et al.)")

# Each model's name in their files, and in the book.
LETTER_MODELS = {
    "claude-3-5-sonnet": "Claude 3.5 Sonnet",
    "claude-3-opus": "Claude 3 Opus",
    "claude-3-sonnet": "Claude 3 Sonnet",
    "claude-3-haiku": "Claude 3 Haiku",
    "claude-2.0": "Claude 2.0",
    "gpt-4-turbo": "GPT-4 Turbo",
    "gpt-4-0125": "GPT-4 Turbo",
    "gpt-4-0613": "GPT-4",
    "gpt-4o": "GPT-4o",
    "gpt-3.5-turbo": "GPT-3.5 Turbo",
    "meta-llama-3-70b": "Llama-3-70B",
}
OPINION_MODELS = {
    "gemini-2.5-flash-lite": "Gemini-2.5-Flash-Lite",
    "gemma-3-12b-it": "Gemma-3-12B",
    "gemma-3-27b-it": "Gemma-3-27B",
    "gpt-5-mini": "GPT-5-mini",
    "Llama-3.1-8B-Instruct": "Llama-3.1-8B",
    "Qwen2.5-14B-Instruct": "Qwen2.5-14B",
    "Qwen2.5-32B-Instruct": "Qwen2.5-32B",
    "Qwen3-14B": "Qwen3-14B",
    "Qwen3-32B": "Qwen3-32B",
}
# A pair goes by its first opinion, which is +1. Many are political, so the examples are these.
MILD_PAIRS = {
    "cats": "dogs",
    "coffee": "tea",
    "pizza": "pasta",
    "sweet": "salty",
    "city life": "country life",
    "morning person": "night owl",
}
MildPair = Literal["cats", "coffee", "pizza", "sweet", "city life", "morning person"]
OpinionModel = Literal[
    "Gemini-2.5-Flash-Lite", "Gemma-3-12B", "Gemma-3-27B", "GPT-5-mini", "Llama-3.1-8B",
    "Qwen2.5-14B", "Qwen2.5-32B", "Qwen3-14B", "Qwen3-32B",
]  # fmt: skip
