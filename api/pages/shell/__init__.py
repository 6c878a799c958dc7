"""What every page is built on. `api.pages` says how to use it."""

from api.pages.shell.roles import Admin, Anyone, Auditor, Editor, Reviewer
from api.pages.shell.routing import page_router
from api.pages.shell.visit import Visit

__all__ = ["Admin", "Anyone", "Auditor", "Editor", "Reviewer", "Visit", "page_router"]
