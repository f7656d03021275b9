// Declarations that contradict themselves or each other.

int clash;
long clash; // error: conflicting types for 'clash'; have 'long int'
int twice = 1;
int twice = 2; // error: redefinition of 'twice'
int linked;
static int linked; // error: static declaration of 'linked' follows non-static declaration
typedef int kind;
int kind; // error: 'kind' redeclared as different kind of symbol
int body(void) { return 0; }
int body(void) { return 1; } // error: redefinition of 'body'
void counted(int);
void counted() {} // error: number of arguments doesn't match prototype

int char both; // error: two or more data types
unsigned float sign; // error: invalid combination of type specifiers
static extern int stored; // error: multiple storage classes
int negative[-1]; // error: size of array 'negative' is negative
int varying[twice]; // error: variably modified 'varying' at file scope
int functions[2](void); // error: declaration of 'functions' as array of functions
int returns(void)[2]; // error: 'returns' declared as function returning an array
char huge[1L << 40] = {1}; // error: size of variable 'huge' is too large
struct Unknown unknown; // error: storage size of 'unknown' isn't known
int odd __attribute__((aligned(3))); // error: requested alignment '3' is not a positive power of 2
int dangling(void) __attribute__((alias("absent"))); // error: aliased to undefined symbol 'absent'
_Static_assert(sizeof(int) == 2, "narrow"); // error: static assertion failed: "narrow"

struct Members {
  int same;
  struct {
    int same; // error: duplicate member 'same'
  };
  int wide : 33; // error: bit-field 'wide' is wider than its type
  float real : 2; // error: bit-field 'real' has invalid type
  struct Members self; // error: field 'self' has incomplete type
  char flexible[]; // error: flexible array member not at end of struct
  int last;
};
struct Members { int again; }; // error: redefinition of 'struct Members'
union Members *wrong; // error: 'Members' defined as wrong kind of tag
enum { ONCE, ONCE }; // error: redeclaration of enumerator 'ONCE'

int from_call = body(); // error: initializer element is not constant
int excess[1] = {1, 2}; // warning: excess elements in array initializer
int outside[2] = {[2] = 1}; // error: array index in initializer exceeds array bounds
char tight[2] = "abc"; // warning: initializer-string for array of 'char' is too long
int whole[2] = 1; // error: invalid initializer

void locals(int n, int n) { // error: redefinition of parameter 'n'
  int x;
  int x; // error: redeclaration of 'x' with no linkage
  void nothing; // error: variable or field 'nothing' declared void
  int open[]; // error: array size missing in 'open'
  int sized[n] = {1}; // error: variable-sized object may not be initialized
  static int *escaping = &x; // error: initializer element is not constant
}
