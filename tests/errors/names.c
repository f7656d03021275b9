// Names that mean nothing, with the suggestions that help.

typedef unsigned long Length;
struct Shape {
  int width;
  union {
    int radius;
  };
};

Lenght a; // error: unknown type name 'Lenght'; did you mean 'Length'?
Shape *b; // error: unknown type name 'Shape'; use 'struct' keyword
uint8_t c; // error: unknown type name 'uint8_t' // note: defined in header '<stdint.h>'
int d = missing; // error: 'missing' undeclared here (not in a function)

int area(struct Shape *shape, struct Shape copy, int counter) {
  countr++; // error: 'countr' undeclared (first use in this function); did you mean 'counter'?
  countr--;
  shape->widht; // error: 'struct Shape' has no member named 'widht'; did you mean 'width'?
  copy.radios; // error: did you mean 'radius'?
  shape.width; // error: is a pointer; did you mean to use '->'?
  copy->width; // error: invalid type argument of '->' (have 'struct Shape')
  counter.width; // error: request for member 'width' in something not a structure or union
  puts("hi"); // warning: implicit declaration of function 'puts' // note: '<stdio.h>'
  aera(shape); // warning: implicit declaration of function 'aera'; did you mean 'area'?
  retrun zero; // error: unknown type name 'retrun'; did you mean 'return'?
  goto nowhere; // error: label 'nowhere' used but not defined
}
