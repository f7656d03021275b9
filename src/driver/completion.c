#include "driver/completion.h"

#include "base/warning.h"
#include "driver/option_table.h"

typedef struct {
  Arena *arena;
  const char *start;
  Buffer *out;
} Completion;

static void offer(const Completion *completion, const char *first, const char *rest) {
  const char *option = arena_format(completion->arena, "%s%s", first, rest);
  if (text_starts_with(text_of(option), completion->start))
    buffer_format(completion->out, "%s\n", option);
}

static void offer_row(const Completion *completion, const OptionRow *row) {
  if (row->action == ACTION_REFUSE || row->action == ACTION_NONE) return;
  bool is_joined_by_equals = row->form == FORM_LONG && row->name[1] == '-';
  offer(completion, row->name, is_joined_by_equals ? "=" : "");
  if (row->form == FORM_SWITCH)
    offer(completion, row->name[1] == 'm' ? "-mno-" : "-fno-", row->name + strlen("-f"));
}

void complete_option(Arena *arena, const char *start, Buffer *out) {
  static const char warning_forms[][12] = {"-W", "-Wno-", "-Werror=", "-Wno-error="};
  Completion completion = {arena, start, out};
  for (size_t i = 0; i < option_row_count; i++) offer_row(&completion, &option_rows[i]);
  for (size_t i = 0; i < COUNT_OF(warning_forms); i++) {
    for (Warning warning = WARN_ALWAYS + 1; warning < WARNING_COUNT; warning++)
      offer(&completion, warning_forms[i], warning_name(warning));
  }
}
