name: ghost-call
version: 0.1.0
description: A copilot for real phone calls. It hears both sides and gives hints to you alone.
provides_tools:
  - ghost_start
  - ghost_status
  - ghost_hint_latest
  - ghost_speak
  - ghost_intervene
  - ghost_hangup
  - ghost_summary
provides_hooks:
  - pre_gateway_dispatch
  - pre_tool_call
