"""Every model call goes through `gateway.Gateway`. Prompts are the template files in `prompts/`."""
