"""For gdb: at each instruction under each_frame, unwinding must find main with its registers."""

import gdb

KEPT = [f"x{number}" for number in range(19, 30)] + ["sp", "pc"]


def state_of_main():
    frame = gdb.newest_frame()
    while frame.name() != "main":
        frame = frame.older()
    return ([int(frame.read_register(name)) for name in KEPT]
            + [int(frame.read_register(f"v{number}")["d"]["u"][0]) for number in range(8, 16)])


gdb.execute("break *each_frame")
gdb.execute("continue")
expected = state_of_main()
steps = 0
while gdb.newest_frame().name() != "main":
    assert state_of_main() == expected, gdb.execute("x/i $pc", to_string=True)
    gdb.execute("stepi", to_string=True)
    steps += 1
print(f"{steps} steps unwound")
