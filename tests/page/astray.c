// Each statement that goes astray is followed by what the page says of it.
#include <stdlib.h>
#include <string.h>

struct user { char name[8]; int admin; int marks[2]; int last; };
int table[4], after = 9;
void *volatile kept;

static void copy(char *to, const char *from) {
  while ((*to++ = *from++)) {}
}

int main(int argc, char **argv) {
  int unset, row[4] = {0};
  struct user user = {"", 0};
  int run_time[argc];
  kept = row, kept = &user, kept = argv;
  row[4] = 1; // Wrote past the end of row .16 bytes
  row[argc + 3] = 1; // Wrote past the end of row
  table[4] = 2; // Wrote past the end of table
  user.name[8] = 3; // Wrote past the end of user.name .8 bytes., over user.admin .was 0
  for (int i = 0; i < 3; i++) user.marks[i] = i; // Wrote past the end of user.marks .*user.last
  strcpy(user.name, kept ? "123456789" : ""); // Wrote past the end of user.name
  copy(user.name, "abcdefgh"); // Wrote past the end of main's user.name
  struct user *other = kept = malloc(sizeof *other);
  other->marks[2] = 4; // Wrote past the end of block 1.marks
  int *numbers = kept = malloc(argc * sizeof *numbers);
  numbers[argc] = 5; // Wrote past the end of block 2
  after = run_time[argc]; // Read past the end of run_time
  after = unset; // Read unset, which is unset
  free(other);
  after = other->last; // Read block 1, which was freed
}
