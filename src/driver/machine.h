// The target, and the options whose meaning depends on it.
#ifndef VITRO_DRIVER_MACHINE_H
#define VITRO_DRIVER_MACHINE_H

#include "driver/options.h"

// For when the whole command line has been read, since the target may be named last.
void settle_machine(Options *options, Diagnostics *diag);

#endif
