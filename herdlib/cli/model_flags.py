"""The flags that describe a model, shared by every command that may call one."""

import json
from collections.abc import Callable, Sequence
from typing import Any

import click

from herdlib.errors import HerdError

Command = Callable[..., None]
SPEC_HELP = (
    "hf:REPO_OR_FOLDER, openai:MODEL, python:MODULE:FUNCTION, recording:FOLDER "
    "or ising:conformity=0.3,bias=0.2."
)
FLAGS = [
    click.option(
        "--base-url", metavar="URL", help="An OpenAI-compatible server, for openai: models."
    ),
    click.option(
        "--api-key-env", metavar="NAME", help="The environment variable with that server's key."
    ),
    click.option(
        "--header-env",
        metavar="HEADER=NAME",
        multiple=True,
        help="A header for that server, and the environment variable with its value.",
    ),
    click.option(
        "--max-calls",
        type=int,
        help="A hard cap on calls. For openai: and python: it is 5000, or 7500 in a build.",
    ),
    click.option(
        "--dry-run", is_flag=True, help="Say how many calls and tokens are needed, and stop."
    ),
    click.option("--concurrency", type=int, help="Requests in flight at once. The default is 8."),
    click.option(
        "--samples", type=int, help="Count this many sampled replies, in place of logprobs."
    ),
    click.option("--extra-body", metavar="JSON", help="More fields for every request."),
    click.option(
        "--template-arg", metavar="KEY=VALUE", multiple=True, help="A chat-template argument."
    ),
    click.option(
        "--model-option", metavar="KEY=VALUE", multiple=True, help="Any other model option."
    ),
]
TEXT_OPTIONS = {"name", "revision", "device", "api_key_env"}


def model_flags(command: Command) -> Command:
    for flag in reversed(FLAGS):
        command = flag(command)
    return command


def model_options_from(
    model_option: Sequence[str],
    template_arg: Sequence[str],
    header_env: Sequence[str],
    extra_body: str | None,
    **plain: Any,
) -> dict[str, Any]:
    """The model options that these flags set."""
    options = _pairs("--model-option", model_option)
    if clash := {"base_url", "replay"} & set(options):
        raise HerdError(f"{min(clash)} is not a model option. Use --base-url, or -p replay.")
    if template_arg:
        options["template_args"] = _pairs("--template-arg", template_arg)
    if header_env:
        options["header_env"] = _pairs("--header-env", header_env)
    if extra_body is not None:
        try:
            options["extra_body"] = json.loads(extra_body)
        except ValueError as error:
            raise HerdError(
                f"--extra-body is not JSON ({error}). Write it like '{{\"cache_prompt\": false}}'."
            ) from None
    return options | {name: value for name, value in plain.items() if value is not None}


def _pairs(flag: str, pairs: Sequence[str]) -> dict[str, Any]:
    values = {}
    for pair in pairs:
        name, equals, text = pair.partition("=")
        if not equals:
            raise HerdError(f"Write {flag} as KEY=VALUE.")
        try:
            spelt = text.lower() if text.lower() in ("true", "false") else text
            values[name] = text if name in TEXT_OPTIONS else json.loads(spelt)
        except ValueError:
            values[name] = text
    return values
