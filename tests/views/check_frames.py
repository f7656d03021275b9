"""Runs in gdb: stops the program at instructions that `vitro frames --json --asm` has listed in
frames.json, and compares what the view says there with what gdb sees."""

import json
import random
import re

import gdb

MOST_STOPS = 120
OPERAND = re.compile(r"(?:(?P<x86>-?\d+)\(%|\[)(?P<base>\w+)(?:, #(?P<arm>-?\d+))?[])]"
                     r"(?: rounded down to (?P<rounding>\d+))?")
counts = {"stops": 0, "memory": 0, "register": 0}


def register(name):
    return int(gdb.parse_and_eval(f"(unsigned long) ${name}"))


def symbols_in_scope(frame):
    block = frame.block()
    while block and not block.is_static:
        yield from block
        block = block.superblock


def check_place(place, value, stop):
    operand = OPERAND.fullmatch(place["text"])
    is_steady = operand and ("sp" not in operand["base"] or stop["is_at_rest"])
    if place["kind"] == "memory" and is_steady:
        counts["memory"] += 1
        address = register(operand["base"]) + int(operand["x86"] or operand["arm"] or 0)
        return address & -int(operand["rounding"] or 1) == int(value.address)
    if place["kind"] == "register" and value.type.strip_typedefs().code == gdb.TYPE_CODE_INT:
        counts["register"] += 1
        name = re.sub(r"(\d)b$", r"\1l", place["text"].lstrip("%"))
        return (re.search(r"mm|^[bhsdqv]\d", name)
                or (register(name) - int(value)) % 256 ** value.type.sizeof == 0)
    return True


def resting_depth(function):
    """Of the stack pointer that the view's offsets count from, or None if they do not."""
    for slot in function["slots"]:
        operand = OPERAND.fullmatch(slot["location"])
        if operand and "sp" in operand["base"]:
            return int(operand["x86"] or operand["arm"] or 0) - slot["cfa_offset"]
    return None


def check_stop(function, instruction):
    frame = outer = gdb.newest_frame()
    while outer.type() == gdb.INLINE_FRAME:
        outer = outer.older()
    depth = instruction["stack_depth"]
    stop = {"is_at_rest": depth is not None and depth == resting_depth(function)}
    is_realigned = any(slot["use"] == "alignment" for slot in function["slots"])
    if depth is not None and not is_realigned and outer.older():
        if register("sp") + depth != int(outer.older().read_register("sp")):
            print("WRONG depth", function["name"], instruction)
    stop["is_at_rest"] = stop["is_at_rest"] or is_realigned
    for symbol in symbols_in_scope(frame):
        found = [each for each in function["variables"]
                 if (each["name"], each["line"]) == (symbol.name, symbol.line)]
        if len(found) != 1 or not (symbol.is_variable or symbol.is_argument):
            continue
        for place in found[0]["places"]:
            offset = instruction["offset"]
            if "piece_size" in place or not place.get("from", offset) <= offset < place.get(
                    "to", offset + 1):
                continue
            if place["kind"] in ("memory", "register") and found[0]["size"] is not None and (
                    found[0]["size"] != symbol.type.sizeof
                    or not check_place(place, symbol.value(frame), stop)):
                print("WRONG place", function["name"], symbol.name, place, instruction)


def main():
    with open("frames.json") as file:
        functions = json.load(file)["functions"]
    places = [(function, instruction) for function in functions if function["described"]
              for instruction in function["instructions"] if instruction["part"] == "body"]
    chosen = random.Random(1).sample(places, min(len(places), MOST_STOPS))
    stops = {each[0]["address"] + each[1]["offset"]: each for each in chosen}
    for address in stops:
        gdb.Breakpoint(f"*{address}", temporary=True, internal=True)
    gdb.execute("continue" if gdb.selected_inferior().pid else "run > output", to_string=True)
    while gdb.selected_inferior().pid:
        counts["stops"] += 1
        check_stop(*stops[register("pc")])
        gdb.execute("continue", to_string=True)
    print("CHECKED", json.dumps(counts))


main()
