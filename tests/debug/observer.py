"""Runs inside gdb. At each call of observe(), records the variables of every frame above it."""

import json
import os

import gdb

MOST_STOPS = 60


def scalars(value, name):
    """Yields a name and a text for each number in the value. Addresses differ between builds."""
    kind = value.type.strip_typedefs()
    if kind.code == gdb.TYPE_CODE_STRUCT:
        for field in kind.fields():
            yield from scalars(value[field], f"{name}.{field.name}")
    elif kind.code == gdb.TYPE_CODE_ARRAY:
        for index in range(min(kind.range()[1] + 1, 4)):
            yield from scalars(value[index], f"{name}[{index}]")
    elif kind.code in (gdb.TYPE_CODE_INT, gdb.TYPE_CODE_FLT, gdb.TYPE_CODE_BOOL):
        yield name, None if value.is_optimized_out else str(value)


def variables(frame):
    """Those in scope whose declarations have been passed."""
    block = frame.block()
    while True:
        for symbol in block:
            if symbol.is_argument or (symbol.is_variable and symbol.line < frame.find_sal().line):
                yield from scalars(symbol.value(frame), f"{symbol.name}@{symbol.line}")
        if block.function:
            return
        block = block.superblock


def frames():
    frame = gdb.newest_frame().older()
    while frame:
        yield {"function": frame.name(), "line": frame.find_sal().line,
               "values": dict(variables(frame))}
        frame = frame.older()


stops = []
gdb.execute("break observe")
gdb.execute("continue" if gdb.selected_inferior().pid else "run", to_string=True)
while gdb.selected_inferior().pid and len(stops) < MOST_STOPS:
    stops.append(list(frames()))
    gdb.execute("continue", to_string=True)
with open(os.environ["STOPS"], "w") as file:
    json.dump(stops, file)
