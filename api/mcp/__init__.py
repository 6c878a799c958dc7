"""The MCP server. Each function marked `@tool` in a module of this package is one of its tools."""
