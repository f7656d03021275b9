// The second half of features.c.
#include <string.h>

extern char order[];

static const int second_entry __attribute__((section("table"), used)) = 12;
__thread int other_counter = 70;
int tentative[100];

__attribute__((constructor(200))) static void middle_constructor(void) { strcat(order, "b"); }

const char *chosen(void) { return "strong"; }
const char *other_greeting(void) { return "good morning"; }

static int add_to_itself(int value) { return value + value; }
static int (*choose_doubler(void))(int) { return add_to_itself; }
int doubled(int value) __attribute__((ifunc("choose_doubler")));
int (*doubled_from_other(void))(int) { return doubled; }
