// A processor's registers as gdb wants them. The names and the features are those of "Standard
// Target Features" in its manual.
#include "debugger/server.h"

// Each run of registers has one type. A feature's name starts a new feature. A zeroed run is the
// end.
typedef struct {
  const char *feature;
  const char *names;
  unsigned size;
  const char *type;
  unsigned count; // if not zero, so many registers are named by numbers after `names`
} RegisterRun;

#define X86_FLAGS_SEGMENTS_AND_X87                                                                 \
  {NULL, "eflags", 4, "flags", 0}, {NULL, "cs ss ds es fs gs", 4, "int32", 0},                     \
      {NULL, "st", 10, "i387_ext", 8}, {                                                           \
    NULL, "fctrl fstat ftag fiseg fioff foseg fooff fop", 4, "int32", 0                            \
  }

static const RegisterRun x86_64_runs[] = {
    {"i386.core", "rax rbx rcx rdx rsi rdi", 8, "int64", 0},
    {NULL, "rbp rsp", 8, "data_ptr", 0},
    {NULL, "r8 r9 r10 r11 r12 r13 r14 r15", 8, "int64", 0},
    {NULL, "rip", 8, "code_ptr", 0},
    X86_FLAGS_SEGMENTS_AND_X87,
    {"i386.sse", "xmm", 16, "lanes", 16},
    {NULL, "mxcsr", 4, "int32", 0},
    {"i386.linux", "orig_rax", 8, "int64", 0},
    {"i386.segments", "fs_base gs_base", 8, "int64", 0},
    {0},
};

static const RegisterRun i386_runs[] = {
    {"i386.core", "eax ecx edx ebx", 4, "int32", 0},
    {NULL, "esp ebp", 4, "data_ptr", 0},
    {NULL, "esi edi", 4, "int32", 0},
    {NULL, "eip", 4, "code_ptr", 0},
    X86_FLAGS_SEGMENTS_AND_X87,
    {"i386.sse", "xmm", 16, "lanes", 8},
    {NULL, "mxcsr", 4, "int32", 0},
    {"i386.linux", "orig_eax", 4, "int32", 0},
    {0},
};

static const RegisterRun aarch64_runs[] = {
    {"aarch64.core", "x", 8, "int64", 31},
    {NULL, "sp", 8, "data_ptr", 0},
    {NULL, "pc", 8, "code_ptr", 0},
    {NULL, "cpsr", 4, "flags", 0},
    {"aarch64.fpu", "v", 16, "lanes", 32},
    {NULL, "fpsr fpcr", 4, "int32", 0},
    {"aarch64.tls", "tpidr", 8, "data_ptr", 0},
    {0},
};

// Each feature must define the types that it uses, so all are given both.
static void describe_types(const Cpu *cpu, Buffer *out) {
  static const struct {
    const char *name;
    const char *type;
    unsigned count;
  } lanes[] = {{"v4_float", "ieee_single", 4}, {"v2_double", "ieee_double", 2},
               {"v16_int8", "int8", 16},       {"v8_int16", "int16", 8},
               {"v4_int32", "int32", 4},       {"v2_int64", "int64", 2}};
  buffer_string(out, "<flags id=\"flags\" size=\"4\">");
  for (int bit = 0; bit < 32; bit++) {
    if (cpu->flag_names[bit])
      buffer_format(out, "<field name=\"%s\" start=\"%d\" end=\"%d\"/>", cpu->flag_names[bit], bit,
                    bit);
  }
  buffer_string(out, "</flags>");
  for (size_t i = 0; i < COUNT_OF(lanes); i++) {
    buffer_format(out, "<vector id=\"%s\" type=\"%s\" count=\"%u\"/>", lanes[i].name, lanes[i].type,
                  lanes[i].count);
  }
  buffer_string(out, "<union id=\"lanes\">");
  for (size_t i = 0; i < COUNT_OF(lanes); i++)
    buffer_format(out, "<field name=\"%s\" type=\"%s\"/>", lanes[i].name, lanes[i].name);
  buffer_string(out, "</union>");
}

static void describe_register(Server *server, const RegisterRun *run, const char *name) {
  Session *session = server->session;
  buffer_format(&server->description, "<reg name=\"%s\" bitsize=\"%u\" type=\"%s\"/>", name,
                run->size * 8, run->type);
  VECTOR_PUSH_IN(
      &session->arena, &server->registers,
      (RemoteRegister){cpu_register_named(session->debuggee.cpu, text_of(name)), run->size});
}

void describe_remote_registers(Server *server) {
  static const struct {
    const char *name;
    const RegisterRun *runs;
  } architectures[ARCH_COUNT] = {[ARCH_X86_64] = {"i386:x86-64", x86_64_runs},
                                 [ARCH_I386] = {"i386", i386_runs},
                                 [ARCH_AARCH64] = {"aarch64", aarch64_runs}};
  Session *session = server->session;
  Buffer *out = &server->description;
  Architecture architecture = session->debuggee.target->architecture;
  buffer_format(out, "<target><architecture>%s</architecture><osabi>GNU/Linux</osabi>",
                architectures[architecture].name);
  for (const RegisterRun *run = architectures[architecture].runs; run->names; run++) {
    if (run->feature) {
      buffer_format(out, "%s<feature name=\"org.gnu.gdb.%s\">",
                    server->registers.count ? "</feature>" : "", run->feature);
      describe_types(session->debuggee.cpu, out);
    }
    for (unsigned i = 0; i < run->count; i++)
      describe_register(server, run, arena_format(&session->arena, "%s%u", run->names, i));
    for (const char *names = run->names; !run->count && *names;)
      describe_register(server, run, take_word(session, &names));
  }
  buffer_string(out, "</feature></target>");
}
