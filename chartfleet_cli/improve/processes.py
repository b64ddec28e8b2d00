"""Child processes: no shell, a time limit, and only the variables that are named here."""

import os
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from runners.core.tool import ToolError

BASIC = ("PATH", "HOME", "USER", "TMPDIR", "LANG", "LC_*", "TZ", "XDG_*")
NETWORK = ("SSL_CERT_*", "REQUESTS_CA_BUNDLE", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY")
GRACE_S = 30


def environment(*patterns: str) -> dict[str, str]:
    """An allow-list, since credentials for a database or broker go by more names than could be listed."""
    prefixes = tuple(pattern[:-1] for pattern in (*BASIC, *patterns) if pattern.endswith("*"))
    return {
        name: value
        for name, value in os.environ.items()
        if name.upper() in (*BASIC, *patterns) or name.startswith(prefixes)
    }


def run(
    argv: Sequence[str], cwd: Path, env: Mapping[str, str], timeout_s: float, stdin: str = ""
) -> subprocess.CompletedProcess[str]:
    pipe = subprocess.PIPE
    try:
        process = subprocess.Popen(
            argv, cwd=cwd, env=env, stdin=pipe, stdout=pipe, stderr=pipe, encoding="utf-8", errors="replace"
        )
    except (OSError, ValueError) as error:
        raise ToolError(f"{argv[0]} could not be started: {error}") from None
    with process:
        try:
            stdout, stderr = process.communicate(stdin, timeout_s)
        except subprocess.TimeoutExpired:
            raise ToolError(f"{argv[0]} did not end within {timeout_s:g} s") from None
        finally:
            # An evaluation that is asked to stop takes its workers with it.
            process.terminate()
            try:
                process.wait(GRACE_S)
            except subprocess.TimeoutExpired:
                process.kill()
    return subprocess.CompletedProcess(argv, process.returncode, stdout, stderr)
