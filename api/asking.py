"""Answers an agent's request, whether it came over HTTP or MCP."""

from functools import partial

from api.runtime import Runtime
from api.server.threads import in_domain_thread, on_the_loop_if_quick
from base.errors import WouldBlock
from graph.access import Principal
from graph.context.answer import RenderedAnswer
from graph.context.replies.problems import ReplyCheck, VerifyRequest
from graph.context.replies.service import check_reply
from graph.context.request import ContextRequest
from oversight.audit import kept


def ask(
    runtime: Runtime,
    caller: Principal,
    domain: str,
    request: ContextRequest,
    *,
    may_block: bool = True,
) -> RenderedAnswer:
    """Returns the answer for a caller whose access has already been checked.

    A request with a `reference` must run inside `runtime.recorder.recording` or `collecting`.
    """
    if not may_block and request.user is not None:
        raise WouldBlock
    if request.user is None:
        answer = runtime.context_service.answer(domain, request, may_block=may_block)
    else:
        rules = partial(on_the_loop_if_quick, runtime.context_service.answer)
        answer = runtime.recall.answer(domain, request.user, request, caller.id, rules).answer
    runtime.observe(answer, caller)
    return answer


async def ask_in_thread(
    runtime: Runtime, caller: Principal, domain: str, request: ContextRequest
) -> bytes:
    """Returns the answer as JSON, once any record of it is committed."""
    async with runtime.recorder.recording():
        return await in_domain_thread(
            runtime, domain, lambda: ask(runtime, caller, domain, request).json()
        )


def verify(runtime: Runtime, caller: Principal, domain: str, request: VerifyRequest) -> ReplyCheck:
    """Checks a reply, on the same terms as `ask`. It is kept beside the rules of its case."""
    check = check_reply(runtime.context_service, domain, request)
    if request.reference is not None:
        same = {"revision": check.revision, "known_at": None, "context_time": check.context_time}
        answer = runtime.context_service.answer(domain, request.model_copy(update=same))
        answer.stale = check.stale
        runtime.recorder.observe(answer, caller, kept.checked(request.reply, check))
    return check
