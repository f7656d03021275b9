// What -Wall and -Wextra find. Lines with no comment are like it, but must stay quiet.
// flags: -Wall -Wextra -O2

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum Color { RED, GREEN, BLUE };
int checked(void) __attribute__((warn_unused_result));
int old(void) __attribute__((deprecated("use checked")));
void logged(int level, const char *format, ...) __attribute__((format(printf, 2, 3)));

static int idle; // warning: 'idle' defined but not used
static void lonely(void) {} // warning: 'lonely' defined but not used
static inline void helper(void) {}

void formats(int n, long l, size_t size, char *text, float f) {
  printf("%d\n", l); // warning: '%d' expects argument of type 'int', but argument 2 has type 'long
  printf("%s\n", n); // warning: format '%s' expects argument of type 'char *'
  printf("%d %d\n", n); // warning: format '%d' expects a matching 'int' argument
  printf("%d\n", n, n); // warning: too many arguments for format
  printf("%y\n"); // warning: unknown conversion type character 'y'
  printf("%*d\n", size, n); // warning: field width specifier '%*' expects argument of type 'int'
  logged(1, "%lld", l); // warning: expects argument of type 'long long int', but argument 3
  sscanf(text, "%lf", &f); // warning: format '%lf' expects argument of type 'double *'
  printf("%-5.*s %zu %lx %hhu %g %p %c 100%% %m\n", n, text, size, l, n, f, text, *text);
  sscanf(text, "%*d %9[^]%] %f %n", text, &f, &n);
}

int unused(int parameter, int voided) { // warning: unused parameter 'parameter'
  int variable; // warning: unused variable 'variable'
  int set; // warning: variable 'set' set but not used
  int excused __attribute__((unused));
  set = 1;
  (void)voided;
  voided + 1; // warning: statement with no effect
  checked(); // warning: ignoring return value of 'checked'
label: // warning: label 'label' defined but not used
  return old(); // warning: 'old' is deprecated: use checked
}

int operators(int n, unsigned u, unsigned char byte, char *text) {
  if (n = 1) return 0; // warning: suggest parentheses around assignment used as truth value
  if ((n = text[0])) return 0;
  if (n < u) return 0; // warning: different signedness: 'int' and 'unsigned int'
  if (byte < u || u > 3 || (n & 7) < u || n == 1u) return 0;
  if (n & byte == 0) return 0; // warning: suggest parentheses around comparison in operand of '&'
  if (n || u && byte) return 0; // warning: suggest parentheses around '&&' within '||'
  if (text == "text") return 0; // warning: comparison with string literal
  if (checked) return 0; // warning: the address of 'checked' will always evaluate as 'true'
  if (n); // warning: suggest braces around empty body in an 'if' statement
  return strlen(NULL); // warning: argument 1 null where non-null expected
}

int switches(enum Color color, int n) {
  switch (color) { // warning: enumeration value 'BLUE' not handled in switch
  case RED:
    n++; // warning: this statement may
  case GREEN:
    n++;
    __attribute__((fallthrough));
  case 7: // warning: case value '7' not in enumerated type 'enum Color'
    n++;
  }
  switch (color) {
  case RED:
    n++;
    /* FALLTHROUGH */
  default:
    return n;
  }
}

int unset_to_no_effect(int n) {
  int choice, count;
  n += choice ? 0 : 0L;
  for (; n < 9; n++)
    if (n & 1) ++count;
  return n;
}

int unset(int n) {
  int never, sum, later, by_address;
  n += never; // warning: 'never' is used uninitialized
  sscanf("1", "%d", &by_address);
  for (int i = 0; i < n; i++) {
    sum += i; // warning: 'sum' may be used uninitialized
    if (i) n -= later;
    later = by_address;
  }
  if (n) return sum;
} // warning: control reaches end of non-void function

static const int spare = 1; // warning: 'spare' defined but not used
struct Three {
  int a, b, c;
} partial = {1, 2}, zeroed = {0}, named = {.a = 1}; // warning: missing initializer for field 'c'
int flat[2][2] = {1, 2, 3, 4}; // warning: missing braces around initializer
int cleared[2][2] = {0};

static inline int used_inline(int n) {
  if (n) return n;
} // warning: control reaches end of non-void function

int slips(int n, unsigned u, long *p, int out) { // warning: parameter 'out' set but not used
  out = 1;
  n = n++; // warning: operation on 'n' may be undefined
  if (n) // warning: this 'if' clause does not guard
    n++;
    u++;
  if (n) // warning: suggest explicit braces to avoid ambiguous 'else'
    if (u) n++;
  else n--;
  if (!n == 2 * n) return 0; // warning: logical not is only applied to the left hand side
  if (u < 0) return 0; // warning: comparison of unsigned expression in '< 0' is always false
  memset(p, 0, sizeof p); // warning: same expression as the destination
  return sizeof p / sizeof *p + used_inline(n); // warning: does not compute the number of array
}

int endless(int n) {
  while (1)
    if (n--) return n;
}

int fatal(int n) {
  if (n > 1) return n;
  if (n)
    abort();
  else
    assert(!"reached");
}
