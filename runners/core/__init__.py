"""The four layers (runner, agent, prompt, tool) and the one tool loop."""
