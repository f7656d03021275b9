// Complex multiplication and division of binary128.
#define PART Quad
#define MULTIPLY __multc3
#define DIVIDE __divtc3
#define LIMIT(name) QUAD_##name
#define QUAD_MAX 0x1.ffffffffffffffffffffffffffffp16383F128
#define QUAD_MIN 0x1p-16382F128
#define QUAD_EPSILON 0x1p-112F128
#include "complex_template.h"
