// Complex multiplication and division of double.
#define PART double
#define MULTIPLY __muldc3
#define DIVIDE __divdc3
#define LIMIT(name) __DBL_##name##__
#include "complex_template.h"
