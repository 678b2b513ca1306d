"""Registers the handlers of document properties, which Word and PowerPoint share."""

import office_mcp.com.properties  # noqa: F401
