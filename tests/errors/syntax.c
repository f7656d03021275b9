// After a syntax error the parser finds the next statement or declaration, and says no more of it.

int first = ; // error: expected expression before ';' token
int list[] = {1, +, 3}; // error: expected expression before ',' token
int 5; // error: expected identifier or '(' before numeric constant
} // error: expected identifier or '(' before '}' token

struct Point {
  int x // error: expected ':', ',', ';', '}' or '__attribute__' before 'int'
  int y;
  3; // error: expected specifier-qualifier-list before numeric constant
  int z;
};

struct Open { int x; } // error: expected ';', identifier or '(' before 'int'
int after_open;

enum { A B }; // error: expected ',' or '}' before 'B'

int statements(struct Point *point) {
  int sum = point->x + point->y + point->z // error: expected ',' or ';' before 'sum'
  sum = (sum + 1; // error: expected ')' before ';' token
  for (sum = 0; sum < ; sum++) { // error: expected expression before ';' token
    sum++;
  }
  if (sum sum) { // error: expected ')' before 'sum'
    sum--;
  } else {
    sum++;
  }
  sum = 1;
  else sum = 0; // error: 'else' without a previous 'if'
  point->; // error: expected identifier before ';' token
  return sum // error: expected ';' before '}' token
}

void unfinished(void) {
  if (1) { // error: expected declaration or statement at end of input
