"""A developer's tool: an agent edits a prompt, and code keeps the edit only if the score rose."""
