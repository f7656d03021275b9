// flags: -Wall
#define QUIETLY(code)                                                                              \
  _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wunused-variable\"") code      \
  _Pragma("GCC diagnostic pop")
#define DECLARE(name) int name;

void locals(void) {
  int before; // warning: unused variable
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-variable"
  int inside;
#pragma GCC diagnostic pop
  QUIETLY(int in_argument;) int after; // warning: unused variable
  QUIETLY(DECLARE(in_inner_macro))
  DECLARE(last) // warning: unused variable
}
#pragma GCC diagnostic ignored "-Wnonsense" // warning: unknown option
#pragma odd // warning: ignoring '#pragma odd'
