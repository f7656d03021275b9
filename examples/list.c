// A linked list: nodes live on the heap, and outlast the call that made them.
#include <stdio.h>
#include <stdlib.h>

struct node {
  int value;
  struct node *next;
};

struct node *prepend(struct node *rest, int value) {
  struct node *node = malloc(sizeof *node);
  node->value = value;
  node->next = rest;
  return node;
}

int main(void) {
  struct node *head = NULL;
  for (int i = 1; i <= 3; i++) head = prepend(head, i * 10);
  while (head) {
    struct node *next = head->next;
    printf("%d\n", head->value);
    free(head);
    head = next;
  }
  return 0;
}
