#include "shape.h"

#include <math.h>

double internal_square(double x) { return x * x; }

double shape_diagonal(double width, double height) {
  return sqrt(internal_square(width) + internal_square(height));
}
