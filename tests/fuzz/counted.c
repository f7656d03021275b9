// A program with a loop, a switch and a call, so that its profile has counts of each kind.
static int weigh(int number) {
  switch (number % 4) {
  case 0:
    return number / 3;
  case 1:
    return -number;
  default:
    return number > 90 ? weigh(number - 7) : 1;
  }
}

int main(int count, char **words) {
  int sum = 0;
  for (int i = 0; i < 100 * count; i++) sum += weigh(i);
  return sum == words[0][0];
}
