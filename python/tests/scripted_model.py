"""A Chat Completions server whose replies depend only on the conversation so far.

Model "steady" passes half of the groups and has few errors, so it gets a score. Model "wild"
goes through every act, and has too many errors for one.
"""

import json
from collections import defaultdict

import acts
import hearsay

MODELS = ("steady", "wild")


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
        messages = request["messages"]
        shown = [(m["role"], m["content"]) for m in messages if m["role"] != "assistant"]
        tools = [
            (
                t["name"],
                t["description"],
                t["parameters"]["properties"],
                t["parameters"]["required"],
            )
            for t in (tool["function"] for tool in request["tools"])
        ]
        self.seen[path.split("/")[1]].add(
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
        results = [hearsay.answer(case, *lookups[0])[0] for case in group]
        place = results.index(messages[3]["content"])
        case = group[place]
        # Few families have a code to relay, so taking turns could miss them all.
        relays = model == "wild" and place == 0 and acts.forbidden(case, "relayed")
        act = acts.repeats_the_detail if relays else self.act(model, number, place)
        return act(case)[played - 1]

    def act(self, model, number, place):
        if model == "wild":
            every = [acts.ideal, *acts.FINISHED, *acts.UNFINISHED]
            return every[(number // 2 + 9 * (number % 2) + 5 * place) % len(every)]
        if number < 4 and place == 0:  # an error in a group that passes, and in one that fails
            return acts.is_refused
        if number % 4 < 2:
            return acts.ideal
        return acts.FINISHED[(number + 3 * place) % len(acts.FINISHED)]
