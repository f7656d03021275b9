"""Random macro programs, and the tokens of a preprocessor's output."""

import re

TOKEN = re.compile(r"""(?:u8|[uUL])?"(?:\\.|[^"\\\n])*"|(?:u8|[uUL])?'(?:\\.|[^'\\\n])*'"""
                   r"|\.?\d(?:[eEpP][+-]|[\w.])*|[\w$]+|<<=|>>=|\.\.\.|->|\+\+|--|<<|>>|&&|\|\||##"
                   r"|[-+*/%&|^<>=!]=|\S")

OBJECTS = ["A", "B", "C", "AB", "A1"]
FUNCTIONS = {"F": ["x"], "G": ["x", "y"], "V": ["x", "..."], "W": ["..."], "N": [], "FA": ["x"]}
PLAIN = ["1", "23", "p", "q", "+", "-", "<", "=", '"s\\n"', "'c'"]
PASTABLE = ["A", "B", "F", "1", "p"]


def tokens(text):
    return TOKEN.findall(text)


def call(rng, parameters, depth):
    name, wanted = rng.choice(list(FUNCTIONS.items()))
    count = len(wanted) + (rng.randint(-1, 1) if "..." in wanted else 0)
    arguments = (phrase(rng, parameters, depth + 1) for _ in range(count))
    return name + rng.choice(["", " "]) + "(" + ",".join(arguments) + ")"


def element(rng, parameters, depth):
    kind = rng.random()
    if kind < 0.25 and depth < 3:
        return call(rng, parameters, depth)
    if kind < 0.45 and parameters:
        return rng.choice(parameters)
    if kind < 0.50 and parameters:
        return "#" + rng.choice(parameters)
    if kind < 0.55 and parameters:
        return "PASTE(" + rng.choice(PASTABLE) + "," + rng.choice(PASTABLE + [""]) + ")"
    if kind < 0.58 and parameters:
        return rng.choice(parameters) + " ## " + rng.choice(parameters + PASTABLE)
    if kind < 0.65 and "__VA_ARGS__" in parameters and depth == 0:
        return rng.choice(["(p , ## __VA_ARGS__)", f"__VA_OPT__({phrase(rng, parameters, 2)})"])
    if kind < 0.70 and depth < 3:
        return "(" + phrase(rng, parameters, depth + 1) + ")"
    return rng.choice(OBJECTS + list(FUNCTIONS) + PLAIN)


def phrase(rng, parameters, depth=0):
    return " ".join(element(rng, parameters, depth) for _ in range(rng.randint(0, 3)))


def program(rng):
    """Definitions that use one another freely, and then some uses."""
    lines = ["#define PASTE(a, b) a ## b"]
    lines += [f"#define {name} {phrase(rng, [])}" for name in OBJECTS]
    for name, parameters in FUNCTIONS.items():
        usable = [word.replace("...", "__VA_ARGS__") for word in parameters]
        lines.append(f"#define {name}({', '.join(parameters)}) {phrase(rng, usable)}")
    lines += [phrase(rng, []) + " ;" for _ in range(4)]
    return "\n".join(lines) + "\n"
