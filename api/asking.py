"""The one way in which an agent's request is answered, over HTTP and MCP."""

from api.runtime import Runtime
from graph.access import Principal
from graph.context.answer import Answer
from graph.context.request import ContextRequest


def ask(
    runtime: Runtime,
    caller: Principal,
    domain: str,
    request: ContextRequest,
    *,
    may_block: bool = True,
) -> Answer:
    """The caller's access to the domain has been checked."""
    answer = runtime.knowledge.answer(domain, request, may_block=may_block)
    for observe in runtime.observers:
        observe(answer, caller)
    return answer
