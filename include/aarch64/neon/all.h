/* The source of __neon.h. Only its expansion is installed, so nothing here can depend on a unit's
   options, and no macro reaches the user. */
#include "define.h"

#include "move.h"

#include "compute.h"
#include "scalar.h"
