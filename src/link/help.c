// The linker's --help and --version.
//
// Build systems read these. Meson and libtool look for "GNU" in the version, and libtool for the
// line of supported targets and for --no-whole-archive. libtool also takes a version number such
// as " 0.1" for an ancient GNU ld, so ours follows a "v".
#include <stdio.h>

#include "base/process.h"
#include "link/options.h"

static const char help[] =
    "Usage: vitro-ld [options] file...\n"
    "Links ELF objects, archives and shared libraries. It takes GNU ld's options.\n"
    "\n"
    "Examples:\n"
    "  vitro-ld start.o -o program\n"
    "  vitro-ld -shared -soname libshop.so.1 cost.o -o libshop.so.1\n"
    "  vitro-ld -T board.ld --gc-sections -Map=firmware.map boot.o main.o -o firmware\n"
    "\n"
    "Inputs:\n"
    "  -l NAME, -L FOLDER          link libNAME.so or libNAME.a; search FOLDER for them\n"
    "  -Bstatic, -Bdynamic         take only archives for the -l options that follow, or not\n"
    "  --as-needed, --no-as-needed depend only on the shared libraries that are used, or on all\n"
    "  --whole-archive, --no-whole-archive\n"
    "                              link every member of the archives that follow, or not\n"
    "  --start-group, --end-group  search the archives between them until nothing is added\n"
    "  --push-state, --pop-state   save and restore the three settings above\n"
    "  -b binary, -b default       link the files that follow as plain data, or not\n"
    "  -T SCRIPT                   read a linker script\n"
    "  --sysroot=FOLDER            where the system's libraries have their root\n"
    "  @FILE                       read more arguments from FILE\n"
    "\n"
    "Output:\n"
    "  -o FILE                     the file to write; a.out by default\n"
    "  -m EMULATION                the machine; that of the first object by default\n"
    "  -pie, -no-pie, -shared, -r  the kind of file; a fixed-address executable by default\n"
    "  --oformat binary            write a bare memory image\n"
    "  -e SYMBOL                   start at SYMBOL instead of _start\n"
    "  -soname NAME, -rpath FOLDER what the loader calls it, and where it finds its libraries\n"
    "  -rpath-link FOLDER          where the libraries that other libraries need are, for now\n"
    "  -dynamic-linker FILE, --no-dynamic-linker\n"
    "  -Ttext=ADDRESS, -Tdata=, -Tbss=, -Ttext-segment=, --section-start=SECTION=ADDRESS\n"
    "  --build-id[=STYLE], --hash-style=gnu|sysv|both, --eh-frame-hdr\n"
    "  -z now, -z lazy, -z relro, -z norelro, -z noexecstack, -z execstack, -z text, -z defs\n"
    "\n"
    "Symbols:\n"
    "  -u SYMBOL                   link the archive member that defines SYMBOL\n"
    "  --defsym=SYMBOL=VALUE       define SYMBOL\n"
    "  --wrap=SYMBOL               send uses to __wrap_SYMBOL, and __real_SYMBOL to SYMBOL\n"
    "  -E, --export-dynamic        let libraries see all of an executable's symbols\n"
    "  --version-script=FILE, --dynamic-list=FILE, --exclude-libs=ARCHIVES\n"
    "  -Bsymbolic, -Bsymbolic-functions\n"
    "                              bind a shared library's own symbols within it\n"
    "  --no-undefined, --allow-shlib-undefined, --allow-multiple-definition\n"
    "\n"
    "Size:\n"
    "  --gc-sections               drop the sections that nothing uses\n"
    "  -s, -S                      drop all symbols and debug sections, or only the latter\n"
    "  --compress-debug-sections=none|zlib|zstd\n"
    "\n"
    "Reports:\n"
    "  -Map=FILE, -M               list what went where\n"
    "  --cref                      list the files that mention each symbol\n"
    "  -t, -y SYMBOL               name each file that is linked, or each that mentions SYMBOL\n"
    "  --print-gc-sections, --print-memory-usage, --dependency-file=FILE, --fatal-warnings\n"
    "  --threads=COUNT, --help, --version\n"
    "\n"
    "vitro-ld: supported targets: elf64-x86-64 elf32-i386 elf64-littleaarch64 binary\n"
    "vitro-ld: supported emulations: elf_x86_64 elf_i386 aarch64linux aarch64elf\n";

void link_print_help(void) { process_print(text_of(help)); }

void link_print_version(void) {
  process_print(TEXT("Vitro ld v" VITRO_VERSION " (compatible with GNU ld)\n"));
}
