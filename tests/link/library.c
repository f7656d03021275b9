// A library, and with -DUSER a program that checks each way of reaching into it.
extern int variable;
extern __thread int library_local;
extern __thread char program_local;
extern int (*pointer_to_function)(void);
int function(void);
int picked(void);
int (*pointer_to_picked(void))(void);
int sum_of_locals(void);

#ifdef USER
__thread char program_local = 3;
static int *volatile pointer_to_variable = &variable + 1;

int main(void) {
  if (variable++ != 5 || function() != 6 || pointer_to_variable[-1] != 6) return 1;
  if (pointer_to_function != function) return 2;
  if (picked() != 9 || pointer_to_picked()() != 9) return 3;
  library_local += program_local++;
  return sum_of_locals() != 13 + 4 + 101 + 201 ? 4 : 0;
}
#else
int variable = 5;
__thread int library_local = 10;
static __thread int first = 100;
static __thread int second = 200;
int (*pointer_to_function)(void) = function;

int function(void) { return variable; }
static int nine(void) { return 9; }
static int (*pick(void))(void) { return nine; }
int picked(void) __attribute__((ifunc("pick")));
static int hidden_pick(void) __attribute__((ifunc("pick")));
static int (*volatile kept_pick)(void) = hidden_pick;
int (*pointer_to_picked(void))(void) { return hidden_pick() == 9 ? kept_pick : 0; }
int sum_of_locals(void) { return library_local + program_local + ++first + ++second; }
#endif
