"""Finds our own markers in a turn, so that what we recalled is never stored again."""

import re

# An unclosed block runs to the end, so each character is read once.
_RECALLED = re.compile(
    r"\[KNOWLEDGE_CONTEXT\].*?(?:\[/KNOWLEDGE_CONTEXT\]|\Z)"
    r"|\[MEM_ITEM\b.*?(?:\[MEM_END\]|\Z)"
    r"|\[INSTRUCTION\].*?(?:\[INSTRUCTION_END\]|\Z)"
    r"|\[SUMMARY:[^\n]*"
    r"|\[(?:MEM_START|MEM_END|INSTRUCTION_END|TRUNCATED|/KNOWLEDGE_CONTEXT)\]"
    r"|<(user_memory|memory_item|memory_instruction|earlier_conversation)\b.*?(?:</\1>|\Z)",
    re.DOTALL,
)


def without_recalled(text: str) -> str:
    return _RECALLED.sub("", text).strip()


def has_markers(text: str) -> bool:
    return bool(_RECALLED.search(text))
