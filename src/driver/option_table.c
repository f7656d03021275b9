#include "driver/option_table.h"

#define FIELD(member)                                                                              \
  .field_offset = offsetof(Options, member), .field_size = sizeof(((Options *)0)->member)

#define SET(member, value) FORM_FLAG, ACTION_SET, .on = (value), FIELD(member)
#define SWITCH(member, yes, no) FORM_SWITCH, ACTION_SET, .on = (yes), .off = (no), FIELD(member)
#define TOGGLE(member) SWITCH(member, true, false)
#define INVERSE(member) SWITCH(member, false, true)
#define CHOOSE(member) SWITCH(choices.member, CHOICE_YES, CHOICE_NO)
#define STRING(form, member) form, ACTION_STRING, FIELD(member)
#define APPEND(form, member) form, ACTION_APPEND, FIELD(member)
#define DO(form, action, value) form, action, .on = (value)
#define ALIAS(options) FORM_FLAG, ACTION_ALIAS, .alias = (options)
#define PROBE(probe) DO(FORM_FLAG, ACTION_PROBE, probe)

const OptionRow option_rows[] = {
    // What to make
    {"-c", DO(FORM_FLAG, ACTION_STAGE, STAGE_ASSEMBLE)},
    {"-S", DO(FORM_FLAG, ACTION_STAGE, STAGE_COMPILE)},
    {"-E", DO(FORM_FLAG, ACTION_STAGE, STAGE_PREPROCESS)},
    {"-fsyntax-only", DO(FORM_FLAG, ACTION_STAGE, STAGE_CHECK)},
    {"-o", STRING(FORM_VALUE, output)},
    {"--output", STRING(FORM_LONG, output)},
    {"-x", DO(FORM_VALUE, ACTION_LANGUAGE, 0)},
    {"-save-temps", SET(temporaries, TEMPORARIES_BY_OUTPUT)},
    {"-save-temps=obj", SET(temporaries, TEMPORARIES_BY_OUTPUT)},
    {"-save-temps=cwd", SET(temporaries, TEMPORARIES_HERE)},
    {"-v", SET(is_verbose, true)},
    {"--verbose", SET(is_verbose, true)},
    {"-###", SET(is_dry_run, true)},
    {"-pthread", SET(has_threads, true)},
    {"--target", STRING(FORM_LONG, choices.target_name)},
    {"-target", STRING(FORM_LONG, choices.target_name)},
    {"-m32", SET(choices.word_bits, 32)},
    {"-m64", SET(choices.word_bits, 64)},
    {"--sysroot", STRING(FORM_LONG, sysroot)},
    {"-B", APPEND(FORM_VALUE, prefixes)},

    // The preprocessor
    {"-I-", DO(FORM_FLAG, ACTION_REFUSE, 0)},
    {"-I", APPEND(FORM_VALUE, pp.user_folders)},
    {"-D", DO(FORM_VALUE, ACTION_MACRO, false)},
    {"-U", DO(FORM_VALUE, ACTION_MACRO, true)},
    {"-iquote", APPEND(FORM_VALUE, pp.quote_folders)},
    {"-isystem", APPEND(FORM_VALUE, pp.system_folders)},
    {"-idirafter", APPEND(FORM_VALUE, late_folders)},
    {"-isysroot", STRING(FORM_VALUE, header_sysroot)},
    {"--embed-dir", APPEND(FORM_LONG, pp.embed_folders)},
    {"-include", APPEND(FORM_VALUE, pp.included_files)},
    {"--include", APPEND(FORM_LONG, pp.included_files)},
    {"-imacros", APPEND(FORM_VALUE, pp.macro_files)},
    {"-nostdinc", SET(pp.omits_stdc_predef, true)},
    {"-undef", SET(pp.omits_target_macros, true)},
    {"-trigraphs", SET(pp.dialect.has_trigraphs, true)},
    {"-H", SET(pp.lists_headers, true)},
    {"-P", SET(pp.omits_line_markers, true)},
    {"-C", SET(pp.keeps_comments, true)},
    {"-dM", SET(pp.macro_dump, DUMP_ONLY_MACROS)},
    {"-dD", SET(pp.macro_dump, DUMP_DEFINITIONS)},
    {"-dN", SET(pp.macro_dump, DUMP_NAMES)},
    {"-dI", SET(pp.keeps_includes, true)},
    {"-fmacro-prefix-map=", APPEND(FORM_JOINED, pp.prefix_maps)},
    {"-ffile-prefix-map=", DO(FORM_JOINED, ACTION_PREFIX_MAP, true)},
    {"-fdebug-prefix-map=", DO(FORM_JOINED, ACTION_PREFIX_MAP, false)},
    {"-fmax-include-depth=", FORM_JOINED, ACTION_NUMBER, FIELD(pp.max_include_depth)},
    {"-Wp,", FORM_JOINED, ACTION_APPEND_LIST, FIELD(preprocessor_words)},
    {"-Xpreprocessor", APPEND(FORM_LONG, preprocessor_words)},

    // Rules for make
    {"-M", DO(FORM_FLAG, ACTION_DEPENDENCIES, DEPEND_ON_ALL_FILES), .off = true},
    {"-MM", DO(FORM_FLAG, ACTION_DEPENDENCIES, DEPEND_ON_USER_FILES), .off = true},
    {"-MD", DO(FORM_FLAG, ACTION_DEPENDENCIES, DEPEND_ON_ALL_FILES)},
    {"-MMD", DO(FORM_FLAG, ACTION_DEPENDENCIES, DEPEND_ON_USER_FILES)},
    {"-MP", SET(dependencies.has_phony_targets, true)},
    {"-MG", SET(pp.allows_missing_headers, true)},
    {"-MF", STRING(FORM_VALUE, dependencies.path)},
    {"-MT", DO(FORM_VALUE, ACTION_TARGET, false)},
    {"-MQ", DO(FORM_VALUE, ACTION_TARGET, true)},

    // The language
    {"-std=", DO(FORM_JOINED, ACTION_STANDARD, 0)},
    {"--std", DO(FORM_LONG, ACTION_STANDARD, 0)},
    {"-ansi", ALIAS("-std=c89")},
    {"-fdollars-in-identifiers", INVERSE(pp.dialect.forbids_dollars)},
    {"-ffreestanding", TOGGLE(pp.dialect.is_freestanding)},
    {"-fhosted", INVERSE(pp.dialect.is_freestanding)},
    {"-funsigned-char", CHOOSE(char_is_unsigned)},
    {"-fsigned-char", SWITCH(choices.char_is_unsigned, CHOICE_NO, CHOICE_YES)},
    {"-fshort-wchar", TOGGLE(pp.dialect.has_short_wchar)},
    {"-fgnu89-inline", CHOOSE(has_gnu89_inline)},
    {"-fcommon", TOGGLE(parse.makes_commons)},
    {"-fshort-enums", TOGGLE(parse.short_enums)},
    {"-flax-vector-conversions", TOGGLE(parse.lax_vector_conversions)},
    {"-fms-extensions", TOGGLE(parse.ms_extensions)},
    {"-fexceptions", TOGGLE(parse.has_exceptions)},
    {"-fpack-struct", SWITCH(parse.pack_limit, 1, 0)},
    {"-fpack-struct=", FORM_JOINED, ACTION_NUMBER, .on = true, FIELD(parse.pack_limit)},
    {"-fbuiltin", CHOOSE(uses_builtins)},
    {"-fno-builtin-", APPEND(FORM_JOINED, parse.non_builtins)},
    {"-fwrapv", TOGGLE(code.wraps_signed)},
    {"-fwrapv-pointer", ALIAS("-fno-strict-overflow")},
    {"-fstrict-overflow", INVERSE(code.wraps_signed)},
    {"-fstrict-aliasing", CHOOSE(strict_aliasing)},
    {"-fdelete-null-pointer-checks", INVERSE(code.keeps_null_checks)},

    // Optimisation. Taking back any part of -ffast-math takes back all of it.
    {"-O", DO(FORM_JOINED, ACTION_LEVEL, 0)},
    {"-finline", CHOOSE(inlines)},
    {"-fomit-frame-pointer", CHOOSE(omits_frame_pointer)},
    {"-ffast-math", CHOOSE(fast_math)},
    {"-fmath-errno", CHOOSE(math_sets_errno)},
    {"-fno-finite-math-only", ALIAS("-fno-fast-math")},
    {"-fno-unsafe-math-optimizations", ALIAS("-fno-fast-math")},
    {"-fno-associative-math", ALIAS("-fno-fast-math")},
    {"-fno-reciprocal-math", ALIAS("-fno-fast-math")},
    {"-fsigned-zeros", ALIAS("-fno-fast-math")},
    {"-ffp-contract=fast", SET(choices.contracts_floats, CHOICE_YES)},
    {"-ffp-contract=on", SET(choices.contracts_floats, CHOICE_NO)},
    {"-ffp-contract=off", SET(choices.contracts_floats, CHOICE_NO)},
    {"-fopt-info", SET(reporting.remarks_done, true)},
    {"-fopt-info-optimized", SET(reporting.remarks_done, true)},
    {"-fopt-info-missed", SET(reporting.remarks_missed, true)},
    {"-fopt-info-all", ALIAS("-fopt-info-optimized -fopt-info-missed")},
    {"-fopt-info-only=", STRING(FORM_JOINED, reporting.remarks_from)},
    {"-fopt-info-vec", ALIAS("-fopt-info -fopt-info-only=vectorise")},
    {"-fopt-info-vec-optimized", ALIAS("-fopt-info-optimized -fopt-info-only=vectorise")},
    {"-fopt-info-vec-missed", ALIAS("-fopt-info-missed -fopt-info-only=vectorise")},
    {"-fopt-info-vec-all", ALIAS("-fopt-info-all -fopt-info-only=vectorise")},
    {"-fopt-info-inline", ALIAS("-fopt-info -fopt-info-only=inline")},
    {"-fopt-info-inline-optimized", ALIAS("-fopt-info-optimized -fopt-info-only=inline")},
    {"-fopt-info-inline-missed", ALIAS("-fopt-info-missed -fopt-info-only=inline")},
    {"-fopt-info-inline-all", ALIAS("-fopt-info-all -fopt-info-only=inline")},
    {"-foptimize-sibling-calls", INVERSE(code.keeps_calls)},
    {"-ftree-vectorize", INVERSE(code.avoids_vectors)},
    {"-ftree-loop-vectorize", INVERSE(code.avoids_vectors)},
    {"-funroll-loops", INVERSE(code.avoids_unrolling)},
    {"-flto", CHOOSE(optimises_whole_program)},
    {"-flto=", FORM_JOINED, ACTION_SET, .on = CHOICE_YES, FIELD(choices.optimises_whole_program)},
    {"-fprofile-generate", TOGGLE(profile.generates)},
    {"-fprofile-generate=", FORM_JOINED, ACTION_PROFILE, FIELD(profile.generates)},
    {"-fprofile-use", TOGGLE(profile.uses)},
    {"-fprofile-use=", FORM_JOINED, ACTION_PROFILE, FIELD(profile.uses)},
    {"-fprofile-dir=", STRING(FORM_JOINED, profile.place)},
    {"-fprofile-partial-training", TOGGLE(code.has_partial_profile)},
    {"-fprint-ir-after=", STRING(FORM_JOINED, reporting.print_after)},
    {"-fverify-ir", TOGGLE(code.verifies)},

    // The shape of the code
    {"-fPIC", SWITCH(code.position, POSITION_SHARED, POSITION_FIXED)},
    {"-fpic", SWITCH(code.position, POSITION_SHARED, POSITION_FIXED)},
    {"-fPIE", SWITCH(code.position, POSITION_EXECUTABLE, POSITION_FIXED)},
    {"-fpie", SWITCH(code.position, POSITION_EXECUTABLE, POSITION_FIXED)},
    {"-fplt", INVERSE(code.avoids_plt)},
    {"-fvisibility=default", SET(parse.visibility, VISIBILITY_DEFAULT)},
    {"-fvisibility=internal", SET(parse.visibility, VISIBILITY_INTERNAL)},
    {"-fvisibility=hidden", SET(parse.visibility, VISIBILITY_HIDDEN)},
    {"-fvisibility=protected", SET(parse.visibility, VISIBILITY_PROTECTED)},
    {"-ftls-model=global-dynamic", SET(parse.tls_model, TLS_GLOBAL_DYNAMIC)},
    {"-ftls-model=local-dynamic", SET(parse.tls_model, TLS_LOCAL_DYNAMIC)},
    {"-ftls-model=initial-exec", SET(parse.tls_model, TLS_INITIAL_EXEC)},
    {"-ftls-model=local-exec", SET(parse.tls_model, TLS_LOCAL_EXEC)},
    {"-ffunction-sections", TOGGLE(code.function_sections)},
    {"-fdata-sections", TOGGLE(code.data_sections)},
    {"-fasynchronous-unwind-tables", TOGGLE(choices.has_asynchronous_unwind_tables)},
    {"-funwind-tables", TOGGLE(code.has_unwind_tables)},
    {"-mred-zone", INVERSE(code.avoids_red_zone)},
    {"-masm=att", SET(code.syntax, SYNTAX_ATT)},
    {"-masm=intel", SET(code.syntax, SYNTAX_INTEL)},

    // Hardening
    {"-fstack-protector", SWITCH(code.stack_protection, PROTECT_ARRAYS, PROTECT_NONE)},
    {"-fstack-protector-strong", SET(code.stack_protection, PROTECT_STRONG)},
    {"-fstack-protector-all", SET(code.stack_protection, PROTECT_ALL)},
    {"-fstack-clash-protection", TOGGLE(code.probes_stack)},
    {"-fcf-protection", SET(code.marks_branch_targets, true)},
    {"-fcf-protection=full", SET(code.marks_branch_targets, true)},
    {"-fcf-protection=branch", SET(code.marks_branch_targets, true)},
    {"-fcf-protection=return", SET(code.marks_branch_targets, true)},
    {"-fcf-protection=none", SET(code.marks_branch_targets, false)},

    // Debug information
    {"-gdwarf", ALIAS("-g")},
    {"-gdwarf-2", ALIAS("-g")},
    {"-gdwarf-3", ALIAS("-g")},
    {"-gdwarf-4", ALIAS("-g")},
    {"-gdwarf-5", ALIAS("-g")},
    {"-g", SET(code.describes, true)},
    {"-g0", DO(FORM_FLAG, ACTION_DEBUG_LEVEL, 0)},
    {"-g1", DO(FORM_FLAG, ACTION_DEBUG_LEVEL, 1)},
    {"-g2", DO(FORM_FLAG, ACTION_DEBUG_LEVEL, 2)},
    {"-g3", DO(FORM_FLAG, ACTION_DEBUG_LEVEL, 3)},
    {"-ggdb", ALIAS("-g")},
    {"-ggdb0", ALIAS("-g0")},
    {"-ggdb1", ALIAS("-g1")},
    {"-ggdb2", ALIAS("-g2")},
    {"-ggdb3", ALIAS("-g3")},
    {"-feliminate-unused-debug-types", INVERSE(describes_unused_types)},

    // The assembler
    {"-Wa,", FORM_JOINED, ACTION_APPEND_LIST, FIELD(assembler_words)},
    {"-Xassembler", APPEND(FORM_LONG, assembler_words)},

    // The linker
    {"-l", DO(FORM_VALUE, ACTION_INPUT, INPUT_LIBRARY)},
    {"-L", APPEND(FORM_VALUE, link.folders)},
    {"-Wl,", DO(FORM_JOINED, ACTION_LINKER_LIST, 0)},
    {"-Xlinker", DO(FORM_LONG, ACTION_INPUT, INPUT_LINKER_WORD)},
    {"-shared", SET(link.is_shared, true)},
    {"-static", SET(link.is_static, true)},
    {"-static-pie", SET(link.is_static_pie, true)},
    {"-r", SET(link.is_relocatable, true)},
    {"-pie", SET(link.is_fixed, false)},
    {"-no-pie", SET(link.is_fixed, true)},
    {"-nostartfiles", SET(link.omits_start_files, true)},
    {"-nodefaultlibs", SET(link.omits_default_libraries, true)},
    {"-nostdlib", ALIAS("-nostartfiles -nodefaultlibs")},
    {"-nolibc", SET(link.omits_libc, true)},
    {"-static-libgcc", SET(link.has_static_unwinder, true)},
    {"-shared-libgcc", SET(link.has_static_unwinder, false)},
    {"-rdynamic", ALIAS("-Wl,--export-dynamic")},
    {"-export-dynamic", ALIAS("-rdynamic")},
    {"-s", ALIAS("-Wl,-s")},
    {"-z", DO(FORM_VALUE, ACTION_LINKER_OPTION, 0)},
    {"-u", DO(FORM_VALUE, ACTION_LINKER_OPTION, 0)},
    {"-e", DO(FORM_VALUE, ACTION_LINKER_OPTION, 0)},
    {"--entry", DO(FORM_LONG, ACTION_LINKER_OPTION, 0)},
    {"-Ttext", DO(FORM_LONG, ACTION_LINKER_OPTION, 0)},
    {"-Tdata", DO(FORM_LONG, ACTION_LINKER_OPTION, 0)},
    {"-Tbss", DO(FORM_LONG, ACTION_LINKER_OPTION, 0)},
    {"-T", DO(FORM_VALUE, ACTION_LINKER_OPTION, 0)},

    // Questions
    {"--help", PROBE(PROBE_HELP)},
    {"--version", PROBE(PROBE_VERSION)},
    {"-dumpmachine", PROBE(PROBE_MACHINE)},
    {"-dumpversion", PROBE(PROBE_MAJOR_VERSION)},
    {"-dumpfullversion", PROBE(PROBE_FULL_VERSION)},
    {"-print-sysroot", PROBE(PROBE_SYSROOT)},
    {"-print-search-dirs", PROBE(PROBE_SEARCH_FOLDERS)},
    {"-print-multiarch", PROBE(PROBE_MULTIARCH)},
    {"-print-multi-directory", PROBE(PROBE_MULTI_FOLDER)},
    {"-print-multi-lib", PROBE(PROBE_MULTI_LIBRARY)},
    {"-print-multi-os-directory", PROBE(PROBE_MULTI_OS_FOLDER)},
    {"-print-libgcc-file-name", PROBE(PROBE_RUNTIME)},
    {"-print-prog-name", DO(FORM_LONG, ACTION_PROBE, PROBE_PROGRAM_NAME)},
    {"-print-file-name", DO(FORM_LONG, ACTION_PROBE, PROBE_FILE_NAME)},

    // Tuning knobs of gcc's own passes
    {"--param", DO(FORM_LONG, ACTION_NONE, 0)},
};

const size_t option_row_count = COUNT_OF(option_rows);

const char harmless_options[] =
    // Debug information
    "-gdwarf32 -gz -gz=* -gno-* -gcolumn-info -gstrict-dwarf -gpubnames -grecord-gcc-switches "
    "-fdebug-* -fvar-tracking* -feliminate-unused-debug-* -fdwarf2-cfi-asm -ggnu-pubnames "
    "-ginline-points -gstatement-frontiers -gvariable-location-views "
    // How gcc goes about its work
    "-pipe -no-canonical-prefixes -pass-exit-codes -static-libstdc++ -fuse-ld=* "
    "-flto-* -ffat-lto-objects -fuse-linker-plugin -fident -fverbose-asm -frecord-gcc-switches "
    "-fpch-* -fworking-directory -fcanonical-system-headers -ftrack-macro-expansion* "
    "-fmessage-length=* -ftabstop=* -fextended-identifiers -fasm -finput-charset=UTF-8 "
    "-finput-charset=utf-8 -fexec-charset=UTF-8 -fexec-charset=utf-8 -frandom-seed* -freport-bug "
    "-fchecking* -flarge-source-files -fprofile-correction -fprofile-update=* "
    // Its passes
    "-faggressive-loop-optimizations -falign-* -fallocation-dce -fauto-inc-dec -fbit-tests "
    "-fbranch-count-reg -fcaller-saves -fcode-hoisting -fcombine-stack-adjustments -fcompare-elim "
    "-fconserve-stack -fcprop-registers -fcrossjumping -fcse-* -fdce -fdefer-pop -fdelayed-branch "
    "-fdse -fearly-inlining -fexpensive-optimizations -ffinite-loops -fforce-addr "
    "-fforward-propagate -ffunction-cse -fgcse* -fgraphite* -fguess-branch-probability "
    "-fhoist-adjacent-loads -fif-conversion* -findirect-inlining -finline-* -fipa-* -fira-* "
    "-fisolate-erroneous-paths-* -fivopts -flifetime-dse* -flive-range-shrinkage -floop-* "
    "-flra-remat -fmerge-* -fmodulo-sched* -fmove-loop-invariants -fmove-loop-stores -foptimize-* "
    "-fpartial-inlining -fpeel-loops -fpeephole* -fpredictive-commoning -fprefetch-loop-arrays "
    "-fprintf-return-value -free -fregmove -frename-registers -freorder-* -frerun-cse-after-loop "
    "-fsched* -fsel-sched-* -fselective-scheduling* -fshrink-wrap* -fsplit-ivs-in-unroller "
    "-fsplit-loops -fsplit-paths -fsplit-wide-types* -fssa-* -fstdarg-opt -fstore-merging "
    "-fstrength-reduce -fthread-jumps -ftoplevel-reorder -ftracer -ftree-* -funit-at-a-time "
    "-funroll-* -funswitch-loops -fvariable-expansion-in-unroller -fvect-cost-model* "
    "-fversion-loops-for-strides -fweb -fwhole-program "
    // Liberties that Vitro does not take
    "-fallow-store-data-races -fassociative-math -fcx-fortran-rules -fcx-limited-range "
    "-fexcess-precision=* -ffinite-math-only -ffloat-store -freciprocal-math -fsigned-zeros "
    "-fsemantic-interposition -fstrict-volatile-bitfields -ftrapping-math "
    "-funsafe-math-optimizations -fopenmp-simd -fargument-noalias* -funsafe-loop-optimizations "
    // What Vitro does anyway
    "-mcmodel=small -mfpmath=sse -mabi=sysv -mieee-fp -mtls-dialect=gnu -mvzeroupper "
    "-momit-leaf-frame-pointer -maccumulate-outgoing-args -mprefer-vector-width=* -mstv "
    "-minline-all-stringops -mpreferred-stack-boundary=4 -mstack-protector-guard=tls "
    "-fjump-tables -fzero-initialized-in-bss -fstack-reuse=all -mglibc -mhard-float "
    "-mprefer-avx128 -mavx256-split-unaligned-* -mpush-args -mtls-direct-seg-refs "
    // For C++ alone
    "-frtti -fpermissive -fthreadsafe-statics -fdevirtualize* -fstrict-enums -fgnu-unique "
    "-fvisibility-inlines-hidden ";

const char lacking_options[] =
    "-fsanitize* -fopenmp -fopenacc -fgnu-tm -fanalyzer -fplugin* -fprofile* -ftest-coverage "
    "-fauto-profile* -fbranch-probabilities --coverage -coverage -p -pg -finstrument-functions* "
    "-fpatchable-function-entry=* -ftrapv -fsplit-stack -fstack-check* -fstack-limit* "
    "-fstack-usage -fstack-protector-explicit -ftrivial-auto-var-init=* -fzero-call-used-regs=* "
    "-fharden* -fnon-call-exceptions -frounding-math -fsignaling-nans -fsingle-precision-constant "
    "-fpcc-struct-return -funsigned-bitfields -fplan9-extensions -fleading-underscore "
    "-fkeep-inline-functions -fkeep-static-* -ffixed-* -fcall-* -fsso-struct=* -finput-charset=* "
    "-fexec-charset=* -fwide-exec-charset=* -fdirectives-only -fdump-* -fpreprocessed "
    "-traditional* -CC -specs* -gsplit-dwarf -m16 -mx32 -mcmodel=* -mfpmath=* -mabi=* "
    "-mgeneral-regs-only -msoft-float -mms-bitfields -mlong-double-* -mstackrealign -mfentry "
    "-mindirect-branch* -mfunction-return=* -mpreferred-stack-boundary=* -mtls-dialect=* "
    "-mincoming-stack-boundary=* -mstack-protector-guard* -malign-double -fno-jump-tables "
    "-fno-zero-initialized-in-bss -fno-toplevel-reorder -fstack-reuse=* -fstrict-flex-arrays* "
    "-mharden-sls=* -mregparm=* -mno-tls-direct-seg-refs -mno-hard-float ";
