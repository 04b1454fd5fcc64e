"""Remake the logs in this folder, by running each framework against a mock that follows SCRIPT.

Name the functions to run, each in an environment that has what its docstring lists:
    python make.py autogen langgraph
"""

import asyncio
import json
import os
import shutil
import sys
import tempfile
import threading
import time
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

HERE = Path(__file__).resolve().parent
AGENTS = ["ada", "bo", "cy"]
# Each question's gold, and one string a round with one letter an agent.
SCRIPT = {
    "Which floats? A) a brick B) a cork": ("B", ["ABB", "BBB"]),
    "Which melts first? A) ice B) sand": ("A", ["AAB", "ABB"]),
}


def replies(question, agent):
    return [f"My answer is ({round_[AGENTS.index(agent)]})." for round_ in SCRIPT[question][1]]


def save(name, *values):
    """One value as JSON, or several as JSON Lines."""
    text = "".join(json.dumps(value, default=str) + "\n" for value in values)
    (HERE / name).write_text(text, encoding="utf-8")


def look_up() -> str:
    """Consult a reference book."""
    return "The answer is (A)."


async def autogen():
    """autogen-agentchat autogen-ext"""
    from autogen_agentchat.agents import AssistantAgent
    from autogen_agentchat.teams import RoundRobinGroupChat
    from autogen_core import FunctionCall
    from autogen_core.models import CreateResult, RequestUsage
    from autogen_ext.models.replay import ReplayChatCompletionClient

    call = CreateResult(
        finish_reason="function_calls",
        content=[FunctionCall(id="1", name="look_up", arguments="{}")],
        usage=RequestUsage(prompt_tokens=0, completion_tokens=0),
        cached=False,
        thought="I should look this up.",
    )
    abilities = dict.fromkeys(["vision", "json_output", "structured_output"], False)
    abilities |= {"function_calling": True, "family": "unknown"}
    results = []
    for question in SCRIPT:
        agents = [
            AssistantAgent(
                name,
                ReplayChatCompletionClient(
                    [call] * (name == "bo") + replies(question, name), abilities
                ),
                tools=[look_up],
                reflect_on_tool_use=True,
            )
            for name in AGENTS
        ]
        team = RoundRobinGroupChat(agents, max_turns=6)
        results.append(await team.run(task=question))
    save("autogen_results.jsonl", *(result.model_dump(mode="json") for result in results))
    save("autogen_messages.json", [message.dump() for message in results[-1].messages])
    save("autogen_state.json", await team.save_state())


def langgraph():
    """langgraph"""
    from langchain_core.language_models import GenericFakeChatModel
    from langchain_core.load import dumpd
    from langchain_core.messages import (
        AIMessage,
        ToolMessage,
        convert_to_openai_messages,
        messages_to_dict,
    )
    from langgraph.graph import END, START, MessagesState, StateGraph

    def node(question, name):
        said = [AIMessage(text) for text in replies(question, name)]
        if name == "bo":
            said.insert(0, AIMessage("", tool_calls=[{"id": "1", "name": "look_up", "args": {}}]))
        if name == "cy":  # as Anthropic's models reply
            thought = {"type": "thinking", "thinking": "The answer is (C)."}
            said = [AIMessage([thought, {"type": "text", "text": x.content}]) for x in said]
        model = GenericFakeChatModel(messages=iter(said), name=name)

        def speak(state):
            new = [model.invoke(state["messages"]).model_copy(update={"name": name})]
            if new[0].tool_calls:
                new.append(ToolMessage(look_up(), tool_call_id="1", name="look_up"))
                new.append(model.invoke(state["messages"]).model_copy(update={"name": name}))
            return {"messages": new}

        return speak

    chats = []
    for question in SCRIPT:
        graph = StateGraph(MessagesState)
        for before, name in zip([START, *AGENTS], AGENTS, strict=False):
            graph.add_node(name, node(question, name)).add_edge(before, name)
        graph.add_conditional_edges("cy", lambda s: END if len(s["messages"]) > 6 else "ada")
        chats.append(graph.compile().invoke({"messages": [("user", question)]})["messages"])
    golds = [gold for gold, _ in SCRIPT.values()]
    for name, as_json in {
        "model_dump": lambda chat: [message.model_dump() for message in chat],
        "messages_to_dict": messages_to_dict,
        "dumpd": dumpd,
        "openai": convert_to_openai_messages,
    }.items():
        states = [{"messages": as_json(x), "gold": g} for x, g in zip(chats, golds, strict=True)]
        save(f"langgraph_{name}.jsonl", *states)


def inspect():
    """inspect-ai"""
    from inspect_ai import Task, eval
    from inspect_ai.agent import agent, run
    from inspect_ai.dataset import Sample
    from inspect_ai.model import ChatMessageUser, ModelOutput, ModelUsage, get_model
    from inspect_ai.scorer import includes
    from inspect_ai.solver import solver

    def mock(messages, tools, tool_choice, config):
        name, round_ = messages[-1].text.split()
        reply = replies(messages[0].text, name)[int(round_)]
        # Inspect stores a long text apart from its event.
        output = ModelOutput.from_content("mock", "Let me think. " * 8 * (name == "bo") + reply)
        return output.model_copy(update={"usage": ModelUsage()})

    @agent
    def debater(cue):
        async def execute(state):
            state.output = await get_model().generate(
                [*state.messages, ChatMessageUser(content=cue)]
            )
            state.messages.append(state.output.message)
            return state

        return execute

    @solver
    def debate():
        async def solve(state, generate):
            for round_ in range(2):
                for name in AGENTS:
                    said = await run(debater(f"{name} {round_}"), state.messages, name=name)
                    state.messages, state.output = said.messages, said.output
            return state

        return solve

    samples = [Sample(question, target=gold) for question, (gold, _) in SCRIPT.items()]
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)  # so that the log names no repository
        for kind, epochs in [("json", 1), ("eval", 2)]:
            task = Task(samples, solver=debate(), scorer=includes(), epochs=epochs, name="debate")
            model = get_model("mockllm/model", custom_outputs=mock)
            (log,) = eval(task, model=model, log_dir="logs", log_format=kind, display="none")
            assert log.status == "success", log.error
            shutil.copy(log.location, HERE / f"inspect.{kind}")
        os.chdir(HERE)


def mock_server():
    """The address of a chat server that knows an agent by its system prompt, "You are ada"."""
    asked = Counter()

    class Mock(BaseHTTPRequestHandler):
        def do_POST(self):
            sent = self.rfile.read(int(self.headers["Content-Length"])).decode()
            question = next(x for x in SCRIPT if x in sent)
            agent = next(x for x in AGENTS if f"You are {x}" in sent)
            reply = replies(question, agent)[asked[question, agent] % 2]
            asked[question, agent] += 1
            time.sleep(0.3)
            message = {"role": "assistant", "content": reply}
            choice = {"index": 0, "message": message, "finish_reason": "stop"}
            usage = dict.fromkeys(["prompt_tokens", "completion_tokens", "total_tokens"], 1)
            body = {"id": f"call-{asked.total()}", "object": "chat.completion", "created": 0}
            body |= {"model": "mock", "choices": [choice], "usage": usage}
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Mock)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}/v1"


def group_chat():
    """Either autogen-agentchat==0.2.40 or ag2[openai]==0.14.0"""
    import autogen

    name = "autogen02" if autogen.__version__.startswith("0.2.") else "ag2"
    model = {"model": "mock", "base_url": mock_server(), "api_key": "none", "price": [0, 0]}
    config = {"config_list": [model], "cache_seed": None}
    results, messages = [], []
    for question, (gold, _) in SCRIPT.items():
        agents = [autogen.AssistantAgent(x, f"You are {x}.", llm_config=config) for x in AGENTS]
        host = autogen.UserProxyAgent("host", human_input_mode="NEVER", code_execution_config=False)
        chat = autogen.GroupChat(
            [host, *agents], [], max_round=8, speaker_selection_method="round_robin"
        )
        manager = autogen.GroupChatManager(chat, llm_config=False, silent=True)
        result = host.initiate_chat(manager, message=question, silent=True)
        results.append({"gold": gold, "chat_history": result.chat_history})
        messages.append({"gold": gold, "messages": chat.messages})
    save(f"{name}_history.jsonl", *results)
    save(f"{name}_messages.jsonl", *messages)


def tracing():
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import SimpleSpanProcessor
    from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

    provider, exporter = TracerProvider(), InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    return provider, exporter


def save_spans(name, exporter):
    """As the console exporter prints them, though on one line each."""
    save(name, *(json.loads(span.to_json()) for span in exporter.get_finished_spans()))


def openinference():
    """langgraph langchain-openai openinference-instrumentation-langchain opentelemetry-sdk"""
    import operator
    from typing import Annotated, TypedDict

    from langchain_core.messages import HumanMessage, SystemMessage
    from langchain_openai import ChatOpenAI
    from langgraph.graph import END, START, StateGraph
    from openinference.instrumentation.langchain import LangChainInstrumentor

    provider, exporter = tracing()
    LangChainInstrumentor().instrument(tracer_provider=provider)
    model = ChatOpenAI(model="mock", base_url=mock_server(), api_key="none")

    class State(TypedDict):
        messages: Annotated[list, operator.add]

    def node(name):
        def speak(state):
            reply = model.invoke([SystemMessage(f"You are {name}."), *state["messages"]])
            return {"messages": [reply.model_copy(update={"name": name})]}

        return speak

    def fan_out(state):
        return AGENTS if len(state["messages"]) < 7 else END

    graph = StateGraph(State).add_node("gather", lambda state: {})
    for name in AGENTS:
        graph.add_node(name, node(name))
    graph.add_edge(START, "gather").add_edge(AGENTS, "gather")
    graph.add_conditional_edges("gather", fan_out)
    states = []
    for question, (gold, _) in SCRIPT.items():
        with provider.get_tracer("make").start_as_current_span("debate", attributes={"gold": gold}):
            chat = graph.compile().invoke({"messages": [HumanMessage(question)]})["messages"]
        states.append({"gold": gold, "messages": [message.model_dump() for message in chat]})
    save("langgraph_fan_out.jsonl", *states)
    save_spans("openinference_fan_out.jsonl", exporter)

    # A subgraph hands back the messages that it was given, too.
    inner, outer = StateGraph(State), StateGraph(State)
    for before, name in zip([START, *AGENTS], AGENTS, strict=False):
        inner.add_node(name, node(name)).add_edge(before, name)
    outer.add_node("one", inner.compile()).add_node("two", inner.compile())
    outer.add_edge(START, "one").add_edge("one", "two")
    states = []
    for question, (gold, _) in SCRIPT.items():
        chat = outer.compile().invoke({"messages": [HumanMessage(question)]})["messages"]
        states.append({"gold": gold, "messages": [message.model_dump() for message in chat]})
    save("langgraph_subgraphs.jsonl", *states)


async def pydantic_ai():
    """pydantic-ai-slim[openai] opentelemetry-sdk opentelemetry-exporter-otlp-proto-http"""
    from google.protobuf.json_format import MessageToDict
    from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
    from pydantic_ai import Agent, InstrumentationSettings
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.openai import OpenAIProvider

    provider, exporter = tracing()
    Agent.instrument_all(InstrumentationSettings(tracer_provider=provider))
    model = OpenAIChatModel("mock", provider=OpenAIProvider(base_url=mock_server(), api_key="none"))
    agents = [Agent(model, name=name, instructions=f"You are {name}.") for name in AGENTS]
    for question, (gold, _) in SCRIPT.items():
        with provider.get_tracer("make").start_as_current_span("debate", attributes={"gold": gold}):
            heard = [question]
            for agent in agents * 2:
                heard.append((await agent.run("\n".join(heard))).output)
    save("genai_otlp_in_turn.json", MessageToDict(encode_spans(exporter.get_finished_spans())))


async def ag2():
    """ag2[openai]>=1 opentelemetry-sdk"""
    from ag2 import Agent
    from ag2.config import OpenAIConfig
    from ag2.middleware.builtin import TelemetryMiddleware

    provider, exporter = tracing()
    config = OpenAIConfig(model="mock", base_url=mock_server(), api_key="none")
    agents = [
        Agent(
            name,
            f"You are {name}.",
            config=config,
            middleware=[TelemetryMiddleware(tracer_provider=provider, agent_name=name)],
        )
        for name in AGENTS
    ]
    for question, (gold, _) in SCRIPT.items():
        with provider.get_tracer("make").start_as_current_span("debate", attributes={"gold": gold}):
            heard = [question]
            for _ in range(2):
                said = await asyncio.gather(*(agent.ask("\n".join(heard)) for agent in agents))
                heard += [reply.body for reply in said]
    save_spans("genai_ag2_fan_out.jsonl", exporter)


if __name__ == "__main__":
    for function in sys.argv[1:]:
        if asyncio.iscoroutine(result := globals()[function]()):
            asyncio.run(result)
