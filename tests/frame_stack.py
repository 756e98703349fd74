"""A pytest plug-in that runs the whole session inside one very large frame.

Python keeps frames in chunks of 16 KiB. Versions 3.11 and 3.12 map and unmap a chunk each time that
a call crosses from one chunk to the next (gh-142183). Django runs at just that depth under pytest,
which costs an eighth of its time. A large frame gets a chunk that has as much again to spare.
"""

import sys

import pytest


@pytest.hookimpl(tryfirst=True)
def pytest_cmdline_main(config):
    others = config.pluginmanager.subset_hook_caller("pytest_cmdline_main", [sys.modules[__name__]])
    return others(config=config)


pytest_cmdline_main.__code__ = pytest_cmdline_main.__code__.replace(co_stacksize=2**16)
