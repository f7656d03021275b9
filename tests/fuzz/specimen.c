// A program with no C library, so that its recording is small, and with values of many kinds.
enum colour { RED, GREEN = 5 };
typedef struct node {
  int key;
  struct node *next;
} node;
struct mixed {
  unsigned low : 3;
  int signed_bits : 5;
  union {
    int whole;
    unsigned char bytes[4];
  };
  int (*compare)(int, const char *);
  double weights[2];
};

node tail = {2, 0};
node head = {1, &tail};
int grid[2][3] = {{1, 2, 3}, {4, 5, 6}};
#ifdef __SIZEOF_INT128__
unsigned __int128 huge = 7;
#endif

int inspect(int count, const char *word) {
  static int calls = 10;
  int lengths[count];
  for (int i = 0; i < count; i++) lengths[i] = i * i;
  struct mixed mixed = {5, -3, {0x01020304}, inspect, {0.5, -1e100}};
  enum colour colour = GREEN;
  float third = 1.0f / 3;
  long double wide = 0.1L;
  _Complex double turn = 2;
  __builtin_trap();
}

void _start(void) { inspect(4, "word"); }
