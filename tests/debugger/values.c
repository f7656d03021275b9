// One variable of each kind, for comparing what the debugger prints with what gdb prints.
#include <stdlib.h>
#include <string.h>

enum colour { RED, GREEN = 5, BLUE };
enum rights { MAY_READ = 1, MAY_WRITE = 2, MAY_RUN = 4 };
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
  int (*compare)(const char *, const char *);
  double weights[2];
};
struct pair {
  long count;
  double mean;
};
struct large {
  long words[4];
};

node tail = {2, NULL};
node head = {1, &tail};
int zeros[40];
int grid[2][3] = {{1, 2, 3}, {4, 5, 6}};
char padded[32] = "tab\there";
_Thread_local int per_thread = 77;
#ifdef __SIZEOF_INT128__
static unsigned __int128 huge = (unsigned __int128)1 << 100;
#else
static unsigned long long huge = 1ULL << 60;
#endif

static struct pair make_pair(float part, long count) { return (struct pair){count, part}; }
static struct large make_large(long word) { return (struct large){{word, 2, 3, 4}}; }
static long double make_long(void) { return 0.1L; }

static int inspect(int count, const char *word) {
  static int calls = 10;
  int lengths[count];
  for (int i = 0; i < count; i++) lengths[i] = i * i;
  struct mixed mixed = {5, -3, {0x01020304}, NULL, {0.5, -1e100}};
  enum colour colour = BLUE;
  enum rights rights = MAY_READ | MAY_RUN;
  _Bool flag = 1;
  float third = 1.0f / 3;
  long double wide = make_long();
  _Complex double turn = __builtin_complex(1.0, 2.0);
  short negative = -7;
  unsigned char byte = 200;
  calls++;
  return lengths[1] + mixed.low + colour + rights + flag + (int)(third + wide + turn) + // inside
         negative + byte + word[0] + (int)huge + per_thread;
}

int main(void) {
  struct pair pair = make_pair(2.5f, 7);
  struct large large = make_large(1);
  return inspect(4, "word") + pair.count + large.words[0] == 0;
}
