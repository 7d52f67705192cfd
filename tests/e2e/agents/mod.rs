//! The chat command, the tools, MCP and the hand-off.
