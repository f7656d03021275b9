// The C compiler.
#include "base/process.h"
#include "driver/driver.h"

int main(int argc, char **argv) { return process_run(driver_main, HEAP_STARTS_HUGE, argc, argv); }
