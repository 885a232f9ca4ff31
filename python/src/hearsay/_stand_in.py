"""Stand-ins for an agent's tools.

Frameworks keep their own references to a tool's function, so replacing a name or an attribute
would leave ways to the real one. The function's code is replaced instead, in place.
"""

import contextvars
import dataclasses
import enum
import functools
import gc
import inspect
import json
import types
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

Call = Callable[[str, dict[str, Any]], str]

# Where the frameworks' tool objects keep their function, and what a subclass has to define.
_ATTRIBUTES = (
    *("func", "coroutine", "function", "fn", "entrypoint", "__wrapped__"),
    *("_func", "_fn", "_async_fn", "_real_fn", "_tool_func"),
)
_METHODS = ("_run", "_arun", "forward")

# A thread or a task that outlives the run must not reach a real tool. So the real code is open
# only to the context that started the run, once it is over.
_real_is_open = contextvars.ContextVar("real_is_open", default=False)
_active: "StandIns | None" = None


class ToolError(Exception):
    """A tool cannot be stood in for, or was called where the real one must not run."""


class StandIns:
    """While this is entered, each of the tools hands its name and arguments to `call`."""

    def __init__(self, tools: Iterable[Any], schemas: Mapping[str, Any], call: Call) -> None:
        self._call = call
        self._schemas = schemas
        self._tools = {_name_of(tool): tool for tool in _without_twins(tools)}
        if unknown := sorted(self._tools.keys() - schemas.keys()):
            raise ToolError(
                f"the release does not know {', '.join(unknown)}; make it from recordings that "
                "define every tool, with `gen init --from`"
            )
        if missing := sorted(schemas.keys() - self._tools.keys()):
            raise ToolError(
                f"the release has {', '.join(missing)}, which the list of tools lacks; "
                "give the agent's whole list, or its real tools would run"
            )
        self._names: dict[types.FunctionType, set[str]] = {}
        for name, tool in self._tools.items():
            functions = list(_functions_in(tool))
            if not functions and not hasattr(tool, "on_invoke_tool"):
                raise ToolError(
                    f"cannot stand in for {name}, a {type(tool).__name__}; "
                    "give the Python function that does its work, under that name"
                )
            for function in functions:
                self._take(function, name)
        self._factories = self._take_copies()

    def _take(self, function: types.FunctionType, name: str) -> None:
        names = self._names.setdefault(function, set())
        names.add(name)
        if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
            raise ToolError(f"cannot stand in for {name}, which is a generator")
        if len(names) > 1 and function.__name__ not in _METHODS:
            raise ToolError(
                f"{' and '.join(sorted(names))} share the function {function.__name__}, "
                "so their calls cannot be told apart; give each one of its own"
            )

    def _take_copies(self) -> list[types.FunctionType]:
        """Take in the other copies of each nested tool, and return what could make more."""
        nested = {
            _real(function).__code__: name
            for function, names in self._names.items()
            for name in names
            if "<locals>" in function.__qualname__
            and not hasattr(function, "__wrapped__")
            and (function.__name__ == name or not _is_installed(function))
        }
        if not nested:
            return []
        factories = []
        for function in [f for f in gc.get_objects() if type(f) is types.FunctionType]:
            code = _real(function).__code__
            if code in nested and function not in self._names and not hasattr(function, "_is_real"):
                self._take(function, nested[code])
            if any(type(c) is types.CodeType and c in nested for c in code.co_consts):
                factories.append(function)
        return [function for function in factories if not hasattr(function, "_is_real")]

    def __enter__(self) -> None:
        global _active
        if _active is not None:
            raise ToolError("another run is in progress in this process")
        _real_is_open.set(False)
        _active = self
        for function in [*self._names, *self._factories]:
            _divert(function)
        for name, tool in self._tools.items():
            if hasattr(tool, "on_invoke_tool") and not any(_functions_in(tool)):
                _divert_invocation(tool, name)

    def __exit__(self, *_: object) -> None:
        global _active
        _active = None
        _real_is_open.set(True)
        for factory in set(self._factories) - self._names.keys():
            real = _reals.pop(factory)
            factory.__code__, factory.__kwdefaults__ = real.__code__, real.__kwdefaults__

    def answer(self, function: types.FunctionType, args: Any, kwargs: dict[str, Any]) -> Any:
        names = self._names.get(function)
        if not names:
            raise ToolError(
                f"{function.__qualname__} makes tools afresh, or is not in this run's list, so a "
                "real tool could run; make the tools once, and give that list"
            )
        name = next(iter(names)) if len(names) == 1 else _name_of(args[0])
        signature = inspect.signature(function)
        positional = [
            p.name for p in signature.parameters.values() if p.kind <= p.POSITIONAL_OR_KEYWORD
        ]
        text = self.call(name, dict(zip(positional, args, strict=False)) | kwargs)
        if getattr(self._tools.get(name), "response_format", "") == "content_and_artifact":
            return text, None
        if signature.return_annotation in (str, "str", signature.empty):
            return text
        try:
            return json.loads(text)
        except ValueError:
            return text

    def call(self, name: str, given: dict[str, Any]) -> str:
        """Send what the model chose, and not what was injected, such as a client or a context."""
        known = self._schemas.get(name, {}).get("properties", {})
        arguments = {key: value for key, value in given.items() if key in known}
        if not arguments:  # some frameworks gather a tool's parameters in one object
            for value in map(_plain, given.values()):
                if isinstance(value, dict) and value and value.keys() <= known.keys():
                    arguments = value
        return self._call(name, {k: _plain(v) for k, v in arguments.items() if v is not None})


def _name_of(tool: Any) -> str:
    for path in ("name", "tool_name", "metadata.name", "__name__", "func.__name__"):
        name = functools.reduce(lambda at, key: getattr(at, key, None), path.split("."), tool)
        if isinstance(name, str):
            return name
    raise ToolError(
        f"cannot stand in for a {type(tool).__name__}, which has no name; "
        "give a flat list of functions or tool objects"
    )


def _without_twins(tools: Iterable[Any]) -> Iterator[Any]:
    seen: dict[str, Any] = {}
    for tool in tools:
        if seen.setdefault(name := _name_of(tool), tool) is not tool:
            raise ToolError(f"two tools are named {name}")
        yield tool


def _is_installed(function: types.FunctionType) -> bool:
    return "-packages" in _real(function).__code__.co_filename


def _functions_in(tool: Any) -> Iterator[types.FunctionType]:
    """Yield each function through which a tool does its work, wrappers included."""
    if isinstance(tool, types.MethodType):
        tool = tool.__func__
    if isinstance(tool, types.FunctionType):
        yield tool
        if hasattr(tool, "__wrapped__"):
            yield from _functions_in(tool.__wrapped__)
        return
    held = [value for name in _ATTRIBUTES if callable(value := getattr(tool, name, None))]
    for value in held:
        yield from _functions_in(value)
    # A framework's own methods only lead to the function that a tool holds, or to a subclass's.
    for cls in type(tool).__mro__:
        for name in _METHODS:
            method = vars(cls).get(name)
            method = getattr(method, "__func__", method)  # a static one
            if isinstance(method, types.FunctionType) and (
                not _is_installed(method) or (cls is type(tool) and not held)
            ):
                yield from _functions_in(method)


def _plain(value: Any) -> Any:
    """Return a value as JSON has it."""
    if isinstance(value, enum.Enum):
        return _plain(value.value)
    if isinstance(value, str | int | float | None):
        return value
    if hasattr(value, "model_fields_set"):
        return {key: _plain(getattr(value, key)) for key in value.model_fields_set}
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | set):
        return [_plain(item) for item in value]
    if dataclasses.is_dataclass(value):
        return {f.name: _plain(getattr(value, f.name)) for f in dataclasses.fields(value)}
    return value.isoformat() if hasattr(value, "isoformat") else str(value)


_reals: dict[types.FunctionType, types.FunctionType] = {}


def _real(function: types.FunctionType) -> types.FunctionType:
    return _reals.get(function, function)


def _closed(name: str) -> ToolError:
    return ToolError(
        f"{name} was called from a thread or a task that may be left over from hearsay.run, "
        "so the real tool does not run"
    )


def _divert(function: types.FunctionType) -> None:
    """Send every call of the function to the active run, whoever holds a reference to it."""
    if function in _reals:
        return
    code = function.__code__
    real = types.FunctionType(
        code, function.__globals__, None, function.__defaults__, function.__closure__
    )
    real.__kwdefaults__ = function.__kwdefaults__
    vars(real)["_is_real"] = True

    def dispatch(args: Any, kwargs: dict[str, Any]) -> Any:
        if run := _active:
            return run.answer(function, args, kwargs)
        if not _real_is_open.get():
            raise _closed(function.__name__)
        return real(*args, **kwargs)

    async def dispatch_async(args: Any, kwargs: dict[str, Any]) -> Any:
        result = dispatch(args, kwargs)
        return await result if inspect.iscoroutine(result) else result

    # New code has to close over as many variables as the old.
    is_async = bool(code.co_flags & inspect.CO_COROUTINE)
    free = "".join(f"v{i}, " for i in range(len(code.co_freevars)))
    scope: dict[str, Any] = {}
    exec(
        f"def outer({free}):\n"
        f"    {'async ' * is_async}def stand_in(*args, _hearsay, **kwargs):\n"
        f"        if False: ({free})\n"
        f"        return {'await ' * is_async}_hearsay(args, kwargs)\n"
        "    return stand_in",
        scope,
    )
    vars(function)["__signature__"] = inspect.signature(function)
    _reals[function] = real
    function.__kwdefaults__ = {"_hearsay": dispatch_async if is_async else dispatch}
    function.__code__ = scope["outer"](*code.co_freevars).__code__


def _divert_invocation(tool: Any, name: str) -> None:
    """Stand in for a tool of the OpenAI Agents SDK that does not show its function."""
    real = tool.on_invoke_tool

    async def invoke(context: Any, arguments: str) -> Any:
        if run := _active:
            return run.call(name, json.loads(arguments or "{}"))
        if not _real_is_open.get():
            raise _closed(name)
        return await real(context, arguments)

    tool.on_invoke_tool = invoke
