// Holds its own path, an argument's and a value from the environment, and copies them about.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv, char **environment) {
  char path[300], value[20];
  const char *file = __FILE__;
  for (int i = 0; (path[i] = file[i]); i++) {}
  strcpy(value, getenv("KEY"));
  printf("%s %s %s %s\n", path, value, environment[0], argv[argc - 1]);
  for (const char *each = value; *each; each++) putchar(*each);
}
