"""Runs a command whose words come on stdin, as `ps` would show any password among them."""

import json
import runpy
import sys

if __name__ == "__main__":
    program, *sys.argv[1:] = json.load(sys.stdin)
    runpy.run_module(program, run_name="__main__", alter_sys=True)
