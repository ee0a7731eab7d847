"""Usage: sdk_clients.py CLIENT

A tool loop with each client, streamed and not, and with nothing of sf in it.
"""

import asyncio
import json
import os
import sys

PROMPT = os.environ.get("PROMPT", "You report the weather briefly.")
QUESTION = {"role": "user", "content": "Weather in Oslo and Tromsø?"}


def weather(city: str) -> str:
    """The weather in a city."""
    return f"snow in {city}"


def openai_client():
    from openai import OpenAI

    client = OpenAI()
    for streams in (False, True):
        messages = [{"role": "system", "content": PROMPT}, QUESTION]
        for _ in range(2):
            if streams:
                with client.chat.completions.stream(
                    model="small-1", messages=messages, stream_options={"include_usage": True}
                ) as stream:
                    completion = stream.get_final_completion()
            else:
                completion = client.chat.completions.create(model="small-1", messages=messages)
            messages.append(message := completion.choices[0].message)
            for call in message.tool_calls or []:
                result = weather(**json.loads(call.function.arguments))
                messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
        print(message.content, completion.usage.total_tokens)

    first = client.responses.create(model="small-1", instructions=PROMPT, input=[QUESTION])
    results = [
        {"type": "function_call_output", "call_id": item.call_id, "output": item.arguments}
        for item in first.output
    ]
    with client.responses.stream(
        model="small-1", previous_response_id=first.id, input=results
    ) as stream:
        print("".join(e.delta for e in stream if e.type == "response.output_text.delta"))
        print(stream.get_final_response().output_text)
    print(client.embeddings.create(model="vectors-1", input="Oslo").data[0].embedding)


def anthropic_client():
    from anthropic import Anthropic

    client = Anthropic()
    for streams in (False, True):
        request = {"model": "small-1", "max_tokens": 99, "system": PROMPT, "messages": [QUESTION]}
        for _ in range(2):
            if streams:
                with client.messages.stream(**request) as stream:
                    print("".join(stream.text_stream))
                    message = stream.get_final_message()
            else:
                message = client.messages.create(**request)
            results = [
                {"type": "tool_result", "tool_use_id": block.id, "content": weather(**block.input)}
                for block in message.content
                if block.type == "tool_use"
            ]
            request["messages"].append({"role": "assistant", "content": message.content})
            request["messages"].append({"role": "user", "content": results})
        print(message.content[0].text, message.usage.output_tokens)


def agents_sdk():
    from agents import Agent, Runner, function_tool

    agent = Agent("Weather", instructions=PROMPT, model="small-1", tools=[function_tool(weather)])

    async def main():
        print((await Runner.run(agent, [QUESTION])).final_output)
        streamed = Runner.run_streamed(agent, [QUESTION])
        print(sorted({event.type async for event in streamed.stream_events()}))
        print(streamed.final_output)

    asyncio.run(main())


def langchain():
    from langchain_anthropic import ChatAnthropic
    from langchain_core.tools import tool
    from langchain_openai import ChatOpenAI

    for model in (ChatOpenAI(model="small-1"), ChatAnthropic(model="small-1", max_tokens=99)):
        bound = model.bind_tools([weather])
        for streams in (False, True):
            messages = [("system", PROMPT), QUESTION]
            for _ in range(2):
                reply, *rest = bound.stream(messages) if streams else [bound.invoke(messages)]
                reply = sum(rest, reply)
                messages += [reply, *map(tool(weather).invoke, reply.tool_calls)]
            print(reply.text)


if __name__ == "__main__":
    globals()[sys.argv[1]]()
