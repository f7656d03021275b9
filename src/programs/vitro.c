// The views: where each variable lives, what is where in memory, and how the holes are filled.
#include "base/process.h"
#include "view/view.h"

int main(int argc, char **argv) { return process_run(view_main, HEAP_STARTS_HUGE, argc, argv); }
