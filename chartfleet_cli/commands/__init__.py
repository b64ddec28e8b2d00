"""One module per group of commands, each with a Typer `app` that main mounts."""
