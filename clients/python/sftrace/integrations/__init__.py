"""Hooks for SDKs and frameworks. Their payloads have the shapes that Stepfork records."""
