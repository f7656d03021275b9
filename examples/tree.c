// A search tree: each call goes one level down. Nothing frees it, and the page's last step says so.
#include <stdlib.h>

struct tree {
  int key;
  struct tree *left, *right;
};

struct tree *insert(struct tree *tree, int key) {
  if (!tree) {
    tree = calloc(1, sizeof *tree);
    tree->key = key;
  } else if (key < tree->key) {
    tree->left = insert(tree->left, key);
  } else {
    tree->right = insert(tree->right, key);
  }
  return tree;
}

int main(void) {
  int keys[] = {50, 30, 70, 20, 40, 80};
  struct tree *root = NULL;
  for (int i = 0; i < 6; i++)
    root = insert(root, keys[i]);
  return 0;
}
