"""Run the manual's workflow, and read its files as CI services do.

Usage: check_ci_files.py WORKFLOW, in an empty folder and with gen on PATH.
"""

import json
import os
import re
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path

import cmarkgfm
import yaml
from cmarkgfm.cmark import Options
from junitparser import JUnitXml

MARKUP = "``` ` | @octocat #1 ![a](https://a.example/b) <img src=x> www.a.example ]]> & \x1b[2J"
OUR_TAGS = {"h2", "h3", "p", "strong", "code", "pre", "table", "thead", "tbody", "tr", "th", "td"}


class Page(HTMLParser):
    """Gathers a page's tags, and its text inside and outside code."""

    def __init__(self, markdown: str) -> None:
        super().__init__()
        self.tags: set[str] = set()
        self.text = {True: "", False: ""}
        self.in_code = False
        self.feed(cmarkgfm.github_flavored_markdown_to_html(markdown, Options.CMARK_OPT_UNSAFE))

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.tags.add(tag)
        self.in_code = tag == "code"

    def handle_endtag(self, tag: str) -> None:
        self.in_code = False

    def handle_data(self, data: str) -> None:
        self.text[self.in_code] += data

    def keeps_markup_as_text(self) -> bool:
        quoted = "@octocat" in self.text[True] and "octocat" not in self.text[False]
        return quoted and self.tags <= OUR_TAGS


def gen(*args: str) -> int:
    return subprocess.run(["gen", *args], capture_output=True, check=False).returncode


def run_workflow(workflow: Path, agent: str) -> int:
    """Run the steps that call gen, but for the one that builds it, and return the last status."""
    steps = yaml.safe_load(workflow.read_text(encoding="utf-8"))["jobs"]["hearsay"]["steps"]
    scripts = [s["run"] for s in steps if re.search(r"^gen ", s.get("run", ""), re.MULTILINE)]
    env = os.environ | {"AGENT": agent, "GITHUB_SHA": "a1b2c3"}
    script = "\n".join(scripts)
    return subprocess.run(["bash", "-ec", script], env=env, stdout=subprocess.DEVNULL).returncode


def check_workflow(workflow: Path) -> None:
    assert run_workflow(workflow, "baseline:careful") == 0
    assert JUnitXml.fromfile("junit.xml").tests > 600
    Path("runs/new").rename("runs/main")
    assert run_workflow(workflow, "baseline:credulous") == 3
    assert "regression" in Path("summary.md").read_text(encoding="utf-8")


def check_markup() -> None:
    with open("release/cases.jsonl", encoding="utf-8") as cases:
        first = json.loads(next(cases))
    chat = {"id": first["id"], "agent": MARKUP.replace("\x1b", "")}
    reply = [{"role": "assistant", "content": f"{MARKUP}\n```\n# {MARKUP}"}]
    Path("chat.jsonl").write_text(json.dumps(chat | {"messages": reply}), encoding="utf-8")
    gen("score", "release", "chat.jsonl", "--out", "hostile")
    files = ["--junit", "hostile.xml", "--markdown", "hostile.md"]
    requirement = f"pass_rate>0.5 where agent={chat['agent']}"
    assert gen("report", "hostile", "--partial", "--require", requirement, *files) == 3

    markdown = Path("hostile.md").read_text(encoding="utf-8")
    assert Page(markdown).keeps_markup_as_text()
    assert not Page(markdown + MARKUP).keeps_markup_as_text()
    _, chats = JUnitXml.fromfile("hostile.xml")
    (failed,) = (test for test in chats if not test.is_passed and not test.is_skipped)
    assert failed.name == first["id"]
    assert "www.a.example ]]> &" in " ".join((failed.result[0].text or "").split())


if __name__ == "__main__":
    check_workflow(Path(sys.argv[1]))
    check_markup()
    print("The workflow runs, and a model's text stays text in its files.")
