"""HTTP routes, review pages and MCP. No business logic."""
