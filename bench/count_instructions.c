// A plug-in for qemu-user that counts every instruction that a program runs, and prints the total
// on standard error. The count is exact for a program with one thread.
//
// Debian ships no header for plug-ins, so this declares the little that it uses of version 1.
#include <inttypes.h>
#include <stdio.h>

typedef uint64_t Plugin;
typedef struct Block Block;

enum { ADD_TO_COUNTER };

size_t qemu_plugin_tb_n_insns(const Block *block);
void qemu_plugin_register_vcpu_tb_trans_cb(Plugin plugin, void (*callback)(Plugin, Block *));
void qemu_plugin_register_vcpu_tb_exec_inline(Block *block, int operation, void *counter,
                                              uint64_t amount);
void qemu_plugin_register_atexit_cb(Plugin plugin, void (*callback)(Plugin, void *), void *data);

const int qemu_plugin_version = 1;

static uint64_t count;

static void on_translation(Plugin plugin, Block *block) {
  (void)plugin;
  qemu_plugin_register_vcpu_tb_exec_inline(block, ADD_TO_COUNTER, &count,
                                           qemu_plugin_tb_n_insns(block));
}

static void on_end(Plugin plugin, void *data) {
  (void)plugin;
  (void)data;
  fprintf(stderr, "%" PRIu64 "\n", count);
}

int qemu_plugin_install(Plugin plugin, const void *information, int word_count, char **words) {
  (void)information;
  (void)word_count;
  (void)words;
  qemu_plugin_register_vcpu_tb_trans_cb(plugin, on_translation);
  qemu_plugin_register_atexit_cb(plugin, on_end, NULL);
  return 0;
}
