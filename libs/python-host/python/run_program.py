"""Runs the Python on standard input, and reports on descriptor 3 what it gave and what it made."""

import ast
import base64
import itertools
import json
import linecache
import os
import sys
import traceback
import warnings
from pathlib import Path

NAME = "<program>"
REPORT = 3
MAX_FILES = 20
MAX_RESULT = 20_000

FOLDER = Path.cwd()


def run(source: str) -> str:
    """Gives the value of the last expression, as a notebook would."""
    linecache.cache[NAME] = (len(source), None, source.splitlines(keepends=True), NAME)
    program = ast.parse(source, NAME)
    last = program.body[-1] if program.body else None
    names = {"__name__": "__main__"}
    if not isinstance(last, ast.Expr):
        exec(compile(program, NAME, "exec"), names)
        return ""
    program.body.pop()
    exec(compile(program, NAME, "exec"), names)
    value = eval(compile(ast.Expression(last.value), NAME, "eval"), names)
    return "" if value is None else repr(value)[:MAX_RESULT]


def print_error(error: BaseException) -> None:
    trace = error.__traceback__
    while trace and trace.tb_frame.f_code.co_filename != NAME:
        trace = trace.tb_next
    traceback.print_exception(type(error), error, trace)


def files() -> dict[Path, tuple[int, int]]:
    found = (path for path in FOLDER.rglob("*") if path.is_file() and not path.is_symlink())
    return {path: (path.stat().st_mtime_ns, path.stat().st_size) for path in found}


def save_figures() -> None:
    pyplot = sys.modules.get("matplotlib.pyplot")
    paths = (FOLDER / f"figure-{number}.png" for number in itertools.count(1))
    for number in pyplot.get_fignums() if pyplot else []:
        path = next(path for path in paths if not path.exists())
        pyplot.figure(number).savefig(path, bbox_inches="tight")  # type: ignore[union-attr]


def main() -> None:
    # Models end with `plt.show()`, which has nothing to do here.
    warnings.filterwarnings("ignore", "FigureCanvasAgg is non-interactive")
    os.set_inheritable(REPORT, False)
    process, before = os.getpid(), files()

    def made() -> list[Path]:
        return sorted(path for path, state in files().items() if before.get(path) != state)

    result, failed = "", False
    try:
        try:
            result = run(sys.stdin.read())
        except SystemExit as ending:
            if ending.code:
                raise
        # A program that has saved its own pictures would get each of them twice.
        if not any(path.suffix in {".png", ".jpg", ".jpeg", ".svg", ".pdf"} for path in made()):
            save_figures()
    except BaseException as error:
        print_error(error)
        failed = True

    if os.getpid() == process:
        send(result, failed, made())
    # Threads that the program left running must not keep it alive.
    os._exit(0)


def send(result: str, failed: bool, paths: list[Path]) -> None:
    if len(paths) > MAX_FILES:
        print(f"Of {len(paths)} new files, only {MAX_FILES} were kept.", file=sys.stderr)
    encoded = [
        {"name": path.name, "base64": base64.b64encode(path.read_bytes()).decode()}
        for path in paths[:MAX_FILES]
    ]
    os.set_blocking(REPORT, True)
    with open(REPORT, "w") as report:
        json.dump({"result": result, "failed": failed, "files": encoded}, report)


if __name__ == "__main__":
    main()
