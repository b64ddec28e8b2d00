"""What an operator adds to the agents: hooks, tool plugins, skills and sub-agents."""
