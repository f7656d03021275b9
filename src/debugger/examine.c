// Memory and instructions by address: `x` and `disassemble`.
#include <ctype.h>
#include <stdlib.h>

#include "debugger/session.h"
#include "debugger/types.h"

enum { MOST_EXAMINED = 1 << 20, WORD_SIZE = 4 };

Format take_format(Session *session, const char **text) {
  static const char sizes[] = "bhwg";
  Format format = {0};
  if (**text != '/') return format;
  char *at;
  format.count = strtoll(*text + 1, &at, 10);
  if (format.count < -MOST_EXAMINED || format.count > MOST_EXAMINED)
    FAIL(session, "The count is over the limit of %d.", MOST_EXAMINED);
  for (; isalpha((uint8_t)*at); at++) {
    if (strchr(sizes, *at))
      format.size = 1U << (strchr(sizes, *at) - sizes);
    else if (strchr("xzdutocafsi", *at))
      format.letter = *at;
    else
      FAIL(session, "Undefined output format \"%c\".", *at);
  }
  *text = at + strspn(at, " \t");
  return format;
}

// ---- Instructions

// The variable whose place in the frame the instruction names, or NULL.
static const char *variable_used(Session *session, uint64_t address) {
  const Item *function = debuggee_function_at(&session->debuggee, address);
  if (!function || !function->entry) return NULL;
  const Frame *layout = session_layout(session, function);
  const Instruction *instruction = code_at(&layout->code, address - session->debuggee.bias);
  int64_t offset;
  if (!instruction || !instruction->effect.access.size ||
      !code_frame_offset(&layout->code, instruction, &offset))
    return NULL;
  const FrameSlot *slot = frame_slot_at(layout, offset);
  return slot && slot->names.count == 1 ? slot->names.items[0] : NULL;
}

// Returns the instruction's length, or zero after a failure.
static unsigned print_instruction(Session *session, Inquiry *inquiry, uint64_t address,
                                  bool shows_bytes) {
  Decoded decoded;
  const char *text = run_instruction_text(session->debuggee.run, session->cursor, address,
                                          SPELT_AS_GDB, &decoded, &session->arena);
  if (!text) {
    PRINT(session, "\n");
    inquiry_fail(inquiry, "Cannot access memory at address 0x%" PRIx64, address);
    return 0;
  }
  for (unsigned i = 0; shows_bytes && i < decoded.length; i++) {
    unsigned byte =
        (uint8_t)value_integer(inquiry, value_in_memory(integer_type(1, false), address + i));
    PRINT(session, "%02x%c", byte, i + 1 == decoded.length ? '\t' : ' ');
  }
  const char *variable = variable_used(session, address);
  PRINT(session, "%s%s%s\n", text, variable ? "   # " : "", variable ? variable : "");
  return decoded.length;
}

static const char *margin(const Session *session, uint64_t address) {
  return session->is_running && address == session->inquiry.frame.pc ? "=> " : "   ";
}

static void print_listing(Session *session, AddressRange range, bool is_function,
                          const char *flags) {
  Debuggee *debuggee = &session->debuggee;
  CodeLine shown = {0};
  for (uint64_t address = range.start; address < range.end && !session->inquiry.error;) {
    CodeLine line = debuggee_line_at(debuggee, address);
    if (strpbrk(flags, "sm") && line.path && (line.path != shown.path || line.line != shown.line)) {
      if (shown.path) PRINT(session, "\n");
      if (line.path != shown.path) PRINT(session, "%s:\n", line.path);
      print_source_line(session, line.path, line.line);
      shown = line;
    }
    RunningSymbol symbol = debuggee_symbol_at(debuggee, address);
    PRINT(session, "%s0x%0*" PRIx64, margin(session, address), (int)debuggee->cpu->address_size * 2,
          address);
    if (symbol.name)
      PRINT(session, " <%s+%" PRIu64 ">", is_function ? "" : symbol.name,
            address - symbol.range.start);
    PRINT(session, ":\t");
    address += print_instruction(session, &session->inquiry, address, strchr(flags, 'r'));
  }
  if (!session->inquiry.error) PRINT(session, "End of assembler dump.\n");
}

void disassemble_command(Session *session, const char *arguments) {
  Inquiry *inquiry = &session->inquiry;
  const char *flags = *arguments == '/' ? take_word(session, &arguments) : "";
  DEMAND(session, !flags[strspn(flags, "/smr")], "Invalid disassembly modifier.");
  const char *comma = strchr(arguments, ',');
  if (comma) {
    AddressRange range = {.start =
                              evaluate_integer(inquiry, arena_string(&session->arena, arguments,
                                                                     (size_t)(comma - arguments)))};
    const char *end = comma + 1 + strspn(comma + 1, " \t");
    range.end = evaluate_integer(inquiry, end) + (*end == '+' ? range.start : 0);
    DEMAND(session, range.end - range.start <= MOST_EXAMINED,
           "The range is backwards, or longer than %d bytes.", MOST_EXAMINED);
    PRINT(session, "Dump of assembler code from 0x%" PRIx64 " to 0x%" PRIx64 ":\n", range.start,
          range.end);
    print_listing(session, range, false, flags);
    return;
  }
  DEMAND(session, *arguments || session->is_running, "No frame selected.");
  RunningSymbol symbol = debuggee_symbol_at(
      &session->debuggee, *arguments ? evaluate_integer(inquiry, arguments) : inquiry->frame.site);
  DEMAND(session, symbol.name && (!symbol.item || symbol.item->is_function),
         "No function contains specified address.");
  PRINT(session, "Dump of assembler code for function %s:\n", symbol.name);
  print_listing(session, symbol.range, true, flags);
}

// ---- Memory

// A word that is shown alone is told for what it is.
static void explain_word(Session *session, Inquiry *inquiry, uint64_t address, uint64_t word) {
  const char *label = debuggee_label(&session->debuggee, word, &session->arena);
  if (label) PRINT(session, " <%s>", label);
  uint64_t size = session->debuggee.cpu->address_size;
  for (uint32_t level = 0; level < cursor_depth(session->cursor); level++) {
    const Call *call = cursor_call(session->cursor, level);
    bool is_saved_link = word == call->return_address && address < call->frame_address &&
                         address >= cursor_sp(session->cursor);
    if (session->debuggee.cpu->pushed_by_call ? call->frame_address != address + size
                                              : !is_saved_link)
      continue;
    PRINT(session, "   return address");
    break;
  }
  NamedValue holder = holder_of(inquiry, (AddressRange){address, address + size});
  if (holder.name && !debuggee_symbol_at(&session->debuggee, address).name)
    PRINT(session, "   %s", holder.name);
}

static void print_unit(Session *session, Inquiry *inquiry, Format format, uint64_t address) {
  const DataType *type = integer_type(format.size, true);
  if (format.letter == 'f' && format.size >= sizeof(float))
    type = format.size == sizeof(float) ? &debug_float : &debug_double;
  Value value = value_loaded(inquiry, value_in_memory(type, address));
  if (inquiry->error) return;
  const char *text =
      value_text(inquiry, value, STYLE_PLAIN, format.letter == 'x' ? 'z' : format.letter);
  PRINT(session, "\t");
  if (format.letter == 't') buffer_fill(&session->out, '0', format.size * 8 - strlen(text));
  PRINT(session, "%s", text);
  if (format.letter == 'x' && format.count == 1 &&
      format.size == session->debuggee.cpu->address_size) {
    explain_word(session, inquiry, address, (uint64_t)value_integer(inquiry, value));
  }
}

// What is not given is as it was last time, but at first a bare `x` reads a whole pointer.
static Format completed(const Session *session, Format format) {
  Format last = session->examining.format;
  bool is_bare = !format.letter && !format.size;
  if (!format.letter) format.letter = last.letter ? last.letter : 'x';
  if (format.letter == 'a' || (is_bare && !last.size))
    format.size = session->debuggee.cpu->address_size;
  if (!format.size && format.letter == 'c') format.size = 1;
  if (!format.size && format.letter == 'f' && last.size < sizeof(float))
    format.size = sizeof(double);
  if (!format.size) format.size = last.size ? last.size : WORD_SIZE;
  if (!format.count) format.count = 1;
  return format;
}

static int64_t units_per_line(Format format) {
  if (format.letter == 's' || format.letter == 'i') return 1;
  return format.size == sizeof(uint64_t) ? 2 : format.size == WORD_SIZE ? 4 : 8;
}

void examine(Session *session, Inquiry *inquiry, Format format, uint64_t address) {
  format = completed(session, format);
  if (format.count < 0 && units_per_line(format) == 1)
    inquiry_fail(inquiry, "Strings and instructions cannot be read backwards.");
  if (format.count < 0) address += (uint64_t)format.count * format.size;
  for (int64_t left = llabs(format.count); left > 0 && !inquiry->error;
       left -= units_per_line(format)) {
    if (format.letter == 'i') PRINT(session, "%s", margin(session, address));
    print_address(inquiry, address, 0, &session->out);
    PRINT(session, units_per_line(format) == 1 ? ":\t" : ":");
    if (format.letter == 'i') {
      address += print_instruction(session, inquiry, address, false);
      continue;
    }
    if (format.letter == 's') address += print_string_at(inquiry, address, &session->out);
    for (int64_t i = 0; format.letter != 's' && i < MIN(left, units_per_line(format));
         i++, address += format.size) {
      print_unit(session, inquiry, format, address);
    }
    PRINT(session, "\n");
  }
  session->examining.next = address;
}

void examine_command(Session *session, const char *arguments) {
  Format format = take_format(session, &arguments);
  Format *last = &session->examining.format;
  DEMAND(session, *arguments || session->examining.next,
         "Argument required (starting display address).");
  uint64_t address =
      *arguments ? evaluate_integer(&session->inquiry, arguments) : session->examining.next;
  RETURN_IF_FAILED(session);
  if (!*arguments && !format.count) format.count = last->count;
  examine(session, &session->inquiry, format, address);
  *last = (Format){format.count, format.letter ? format.letter : last->letter,
                   format.size ? format.size : last->size};
}

void info_symbol(Session *session, const char *arguments) {
  uint64_t address = evaluate_integer(&session->inquiry, arguments);
  const char *name = debuggee_label(&session->debuggee, address, &session->arena);
  if (!name) name = holder_of(&session->inquiry, (AddressRange){address, address + 1}).name;
  DEMAND(session, name, "No symbol matches %s.", arguments);
  PRINT(session, "%s\n", name);
}
