// Complex multiplication and division of binary128.
#define PART Quad
#define MULTIPLY __multc3
#define DIVIDE __divtc3
#define LIMIT(name) __FLT128_##name##__
#include "complex_template.h"
