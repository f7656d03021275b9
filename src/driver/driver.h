// vitro-cc: gcc's command line, carried out in one process.
#ifndef VITRO_DRIVER_DRIVER_H
#define VITRO_DRIVER_DRIVER_H

// Returns the exit status.
int driver_main(int argc, char **argv);

#endif
