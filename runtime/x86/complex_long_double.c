// Complex multiplication and division of long double.
#define PART long double
#define MULTIPLY __mulxc3
#define DIVIDE __divxc3
#define LIMIT(name) __LDBL_##name##__
#include "../complex_template.h"
