// Operands of the wrong type, and conversions that need a cast.

#include <stddef.h>

struct Pair {
  int first;
  const int second;
  int bits : 2;
} pair;
void takes(int *pointer);
void nothing(void);

int operands(int n, double d, int *p, const int fixed, register int fast) {
  int array[2];
  n = d % 2; // error: invalid operands to binary % (have 'double' and 'int')
  n = p + p; // error: invalid operands to binary + (have 'int *' and 'int *')
  n = -p; // error: wrong type argument to unary minus
  n = *n; // error: invalid type argument of unary '*' (have 'int')
  n = n[0]; // error: subscripted value is neither array nor pointer nor vector
  n = p[d]; // error: array subscript is not an integer
  n = n(); // error: called object is not a function or function pointer
  n = nothing(); // error: void value not ignored as it ought to be
  n = pair; // error: incompatible types when assigning to type 'int' from type 'struct Pair'
  n = n ? pair : 1; // error: type mismatch in conditional expression
  n = sizeof(struct Absent); // error: invalid application of 'sizeof' to incomplete type
  n = _Generic(d, int : 1); // error: selector of type 'double' is not compatible with any
  p = (int *)d; // error: cannot convert to a pointer type
  p = &pair.bits; // error: cannot take address of bit-field 'bits'
  p = &fast; // error: address of register variable 'fast' requested
  p = &1; // error: lvalue required as unary '&' operand
  n + 1 = 2; // error: lvalue required as left operand of assignment
  (int)n = 2; // error: lvalue required as left operand of assignment
  fixed++; // error: increment of read-only parameter 'fixed'
  pair.second = 1; // error: assignment of read-only member 'second'
  array = p; // error: assignment to expression with array type
  takes(); // error: too few arguments to function 'takes'
  takes(p, p); // error: too many arguments to function 'takes'
  takes(d); // error: incompatible type for argument 1 of 'takes'
  if (pair) return 0; // error: used struct type value where scalar is required
  return pair; // error: incompatible types when returning type 'struct Pair' but 'int' was expected
}

int *conversions(size_t size, long *other, const int *fixed, int *p) {
  takes(size); // warning: passing argument 1 of 'takes' makes pointer from integer without a cast
  takes(other); // warning: passing argument 1 of 'takes' from incompatible pointer type
  p = other; // warning: assignment to 'int *' from incompatible pointer type 'long int *'
  p = fixed; // warning: assignment discards 'const' qualifier from pointer target type
  size = p; // warning: assignment to 'size_t' {aka 'long unsigned int'} from 'int *' makes integer
  int n = NULL; // warning: initialization of 'int' from 'void *' makes integer from pointer
  n = p == other; // warning: comparison of distinct pointer types lacks a cast
  n = p == 1; // warning: comparison between pointer and integer
  n = (int)p; // warning: cast from pointer to integer of different size
  n = n / 0; // warning: division by zero
  n = n << 32; // warning: left shift count >= width of type
  n = 2147483647 + 1; // warning: integer overflow in expression of type 'int'
  n = 0 ? 1 / 0 : 2;
  char c = 300; // warning: changes value from '300' to '44'
  return &n; // warning: function returns address of local variable
}

void jumps(int n) {
  break; // error: break statement not within loop or switch
  case 1:; // error: case label not within a switch statement
  switch (n) {
  case 1 ... 3:
  case 5:
    continue; // error: continue statement not within a loop
  case 2: // error: duplicate (or overlapping) case value
  case n: // error: case label does not reduce to an integer constant
  default:
  default:; // error: multiple default labels in one switch
  }
  goto inside; // error: jump into statement expression
  ({ inside:; });
  goto after; // error: jump into scope of identifier with variably modified type
  int sized[n];
after:
after: // error: duplicate label 'after'
  return 1; // warning: 'return' with a value, in function returning void
}
