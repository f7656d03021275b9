// Complex multiplication and division of float.
#define PART float
#define MULTIPLY __mulsc3
#define DIVIDE __divsc3
#define WIDER double
#include "complex_template.h"
