#include <stdio.h>

#include "shape.h"

int main(void) { printf("%g %d\n", shape_diagonal(3, 4), SIZEOF_LONG); }
