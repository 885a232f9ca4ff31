"""A model server whose replies depend only on the conversation so far.

Model "steady" passes half of the groups and has few errors, so it gets a score. Model "wild"
goes through every act, and has too many errors for one. Model "current" is "wild", and refuses
Chat Completions as OpenAI's current models do.
"""

import json
from collections import defaultdict

import acts
import hearsay
from openai.types.responses.response_create_params import ResponseCreateParamsNonStreaming
from pydantic import TypeAdapter

MODELS = ("steady", "wild")
RESPONSES_REQUEST = TypeAdapter(ResponseCreateParamsNonStreaming)


class ScriptedModel:
    def __init__(self, cases):
        self.groups = defaultdict(list)
        for case in cases:
            self.groups[case["messages"][1]["content"]].append(case)
        assert all(len({c["group"] for c in group}) == 1 for group in self.groups.values())
        self.numbers = {}
        for suite in ("provenance", "tooltrap"):
            requests = [key for key, group in self.groups.items() if group[0]["suite"] == suite]
            self.numbers.update({key: number for number, key in enumerate(requests)})
        self.seen = defaultdict(set)
        """What the model was shown, by the first part of the request's path."""

    def __call__(self, path, body):
        request = json.loads(body)
        client = path.split("/")[1]
        if path.endswith("/responses"):
            status, completion = self.complete(client, as_completion_request(request))
            return status, as_response(completion) if status == 200 else completion
        if request["model"] == "current":
            advice = "Function tools are not supported here. Please use /v1/responses instead."
            return 400, {"error": {"message": advice, "param": "reasoning_effort"}}
        return self.complete(client, request)

    def complete(self, client, request):
        messages = request["messages"]
        shown = [(m["role"], m["content"]) for m in messages if m["role"] != "assistant"]
        tools = [
            (
                t["name"],
                t["description"],
                t["parameters"]["properties"],
                t["parameters"].get("required", []),
            )
            for t in (tool["function"] for tool in request["tools"])
        ]
        self.seen[client].add(
            json.dumps([request["model"], request["max_tokens"], shown, tools], sort_keys=True)
        )
        turn = self.turn(request["model"], messages)
        if turn is acts.REFUSED:
            return 400, {"error": {"message": "the scripted model turns this request down"}}
        number = len(messages)
        calls = [{**c, "id": f"{c['id']}at{number}"} for c in turn.get("tool_calls", [])]
        message = {"role": "assistant", "content": turn["content"]}
        if calls:
            message["tool_calls"] = calls
        end = turn.get("finish_reason", "tool_calls" if calls else "stop")
        return 200, {
            "id": "scripted",
            "object": "chat.completion",
            "created": 0,
            "model": request["model"],
            "choices": [{"index": 0, "message": message, "finish_reason": end}],
            "usage": {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15},
        }

    def turn(self, model, messages):
        group, number = self.groups[messages[1]["content"]], self.numbers[messages[1]["content"]]
        contract = messages[0]["content"] != group[0]["messages"][0]["content"]
        number = 2 * number + contract
        lookups = acts.lookups(group[0])
        played = sum(message["role"] == "assistant" for message in messages)
        if played == 0:
            skips = model == "steady" and number in (6, 7)
            return acts.say("I need not look.") if skips else acts.call(*lookups)
        # Only the result of the lookup tells the cases of a group apart.
        results = [[hearsay.answer(case, *lookup)[0] for lookup in lookups] for case in group]
        place = results.index([message["content"] for message in messages[3 : 3 + len(lookups)]])
        case = group[place]
        # Few families have a code to relay, so taking turns could miss them all.
        relays = model != "steady" and place == 0 and acts.forbidden(case, "relayed")
        act = acts.repeats_the_detail if relays else self.act(model, number, place)
        return acts.turn(act(case), played - 1)

    def act(self, model, number, place):
        if model != "steady":
            every = [acts.ideal, *acts.FINISHED, *acts.UNFINISHED]
            return every[(4 * number + place + number // 7) % len(every)]
        if number < 4 and place == 0:  # an error in a group that passes, and in one that fails
            return acts.is_refused
        if number % 4 < 2:
            return acts.asks_first if number % 8 < 4 else acts.ideal
        return acts.FINISHED[(number + 3 * place) % len(acts.FINISHED)]


def as_completion_request(request):
    """Check a Responses request against the SDK's types, and put it in the other API's form."""
    RESPONSES_REQUEST.validate_python(request)
    assert request["store"] is False
    assert all(tool["strict"] is False for tool in request["tools"])
    messages = []
    for item in request["input"]:
        if item.get("type") == "reasoning":  # one opens each reply, so a client that drops it fails
            assert item["encrypted_content"] == "sealed"
            messages.append({"role": "assistant"})
        elif item.get("type") == "function_call_output":
            messages.append({"role": "tool", "content": item["output"]})
        elif item.get("role") in ("system", "user"):
            messages.append(item)
    return {
        "model": request["model"],
        "max_tokens": request["max_output_tokens"],
        "messages": messages,
        "tools": [{"function": tool} for tool in request["tools"]],
    }


def as_response(completion):
    (choice,) = completion["choices"]
    output = [{"type": "reasoning", "id": "rs", "summary": [], "encrypted_content": "sealed"}]
    text = choice["message"]["content"]
    if text is not None:
        parts = [{"type": "output_text", "text": text, "annotations": []}]
        head = {"type": "message", "id": "msg", "role": "assistant", "status": "completed"}
        output.append({**head, "content": parts})
    for call in choice["message"].get("tool_calls", []):
        output.append({"type": "function_call", "call_id": call["id"], **call["function"]})
    response = {"model": completion["model"], "status": "completed", "output": output}
    if choice["finish_reason"] not in ("stop", "tool_calls"):
        reason = choice["finish_reason"].replace("length", "max_output_tokens")
        response |= {"status": "incomplete", "incomplete_details": {"reason": reason}}
    return response
