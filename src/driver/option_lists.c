#include "driver/option_lists.h"

#include "driver/option_table.h"

static const char harmless_options[] =
    // Debug information
    "-gdwarf32 -gz -gz=* -gno-* -gstrict-dwarf -gpubnames -grecord-gcc-switches "
    "-fdebug-* -fvar-tracking* -feliminate-unused-debug-* -fdwarf2-cfi-asm -ggnu-pubnames "
    "-ginline-points -gstatement-frontiers -gvariable-location-views "
    // How gcc goes about its work
    "-pipe -no-canonical-prefixes -pass-exit-codes -static-libstdc++ -fuse-ld=* "
    "-flto-* -ffat-lto-objects -fuse-linker-plugin -fident -fverbose-asm -frecord-gcc-switches "
    "-fpch-* -fcanonical-system-headers -ftrack-macro-expansion* "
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
    "-fsched* -fsection-anchors -fsel-sched-* -fselective-scheduling* -fshrink-wrap* "
    "-fsplit-ivs-in-unroller "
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
    "-fsigned-bitfields -fsync-libcalls -fzero-initialized-in-bss -fstack-reuse=all "
    // For C++ alone
    "-frtti -fpermissive -fthreadsafe-statics -fdevirtualize* -fstrict-enums -fgnu-unique "
    "-fvisibility-inlines-hidden ";

static const char lacking_options[] =
    "-fsanitize* -fopenmp -fopenacc -fgnu-tm -fanalyzer -fplugin* -fprofile* -ftest-coverage "
    "-fauto-profile* -fbranch-probabilities --coverage -coverage -p -pg -finstrument-functions* "
    "-fpatchable-function-entry=* -ftrapv -fsplit-stack -fstack-check* -fstack-limit* "
    "-fstack-usage -fstack-protector-explicit -ftrivial-auto-var-init=* -fzero-call-used-regs=* "
    "-fharden* -fnon-call-exceptions -fsignaling-nans -fsingle-precision-constant "
    "-fpcc-struct-return -freg-struct-return -funsigned-bitfields -fplan9-extensions "
    "-fleading-underscore "
    "-fkeep-inline-functions -fkeep-static-* -ffixed-* -fcall-* -fsso-struct=* -finput-charset=* "
    "-fexec-charset=* -fwide-exec-charset=* -fdirectives-only -fdump-* -fpreprocessed "
    "-traditional* -CC -specs* -gsplit-dwarf -fno-signed-bitfields "
    "-fno-zero-initialized-in-bss -fno-toplevel-reorder -fstack-reuse=* -fstrict-flex-arrays* ";

const OptionLists general_options = {harmless_options, lacking_options};

#define X86_HARMLESS                                                                               \
  "-mfpmath=sse -mabi=sysv -mieee-fp -mtls-dialect=gnu -mvzeroupper -momit-leaf-frame-pointer "    \
  "-maccumulate-outgoing-args -mprefer-vector-width=* -mstv -minline-all-stringops -mglibc "       \
  "-mpreferred-stack-boundary=4 -mincoming-stack-boundary=4 -mstack-protector-guard=tls "          \
  "-mhard-float -m80387 -mfp-ret-in-387 -mprefer-avx128 -mavx256-split-unaligned-* -mpush-args "   \
  "-mtls-direct-seg-refs -mlong-double-80 -mpc80 -mfancy-math-387 -mrecip -m8bit-idiv "            \
  "-malign-stringops "

static const char x86_lacking[] =
    "-m16 -mx32 -mcmodel=* -mfpmath=* -mabi=* -mgeneral-regs-only -msoft-float -mms-bitfields "
    "-mlong-double-* -m96bit-long-double -m128bit-long-double -mfentry -mrtd "
    "-mindirect-branch* -mfunction-return=* -mpreferred-stack-boundary=* -mtls-dialect=* "
    "-mincoming-stack-boundary=* -mstack-protector-guard* -malign-double -mharden-sls=* "
    "-mregparm=* -msseregparm -mpc32 -mpc64 -mno-tls-direct-seg-refs -mno-hard-float -mno-80387 "
    "-mno-fp-ret-in-387 ";

static const char aarch64_harmless[] =
    "-mlittle-endian -mabi=lp64 -mcmodel=small -mcmodel=tiny -moutline-atomics -mtls-dialect=desc "
    "-momit-leaf-frame-pointer -mfix-cortex-a53-843419 -mpc-relative-literal-loads -mglibc "
    "-mlow-precision-* -mstack-protector-guard=global -mharden-sls=none -mtls-size=24 "
    "-moverride=* ";

static const char aarch64_lacking[] =
    "-mbig-endian -mabi=* -mcmodel=* -mgeneral-regs-only -mstrict-align -mtls-* -mharden-sls=* "
    "-mfix-cortex-a53-835769 -mstack-protector-guard* -mtrack-speculation -msve-vector-bits=* "
    "-mbranch-protection=* -msign-return-address=* ";

OptionLists machine_options(const Target *target) {
  if (target == &target_aarch64) return (OptionLists){aarch64_harmless, aarch64_lacking};
  if (target == &target_i386)
    return (OptionLists){X86_HARMLESS "-mcmodel=32 -m96bit-long-double -mregparm=0 ", x86_lacking};
  return (OptionLists){X86_HARMLESS "-mcmodel=small -m128bit-long-double ", x86_lacking};
}

const char *negated_name(const char *word) {
  bool can_negate = word[1] == 'f' || word[1] == 'm';
  return can_negate && strncmp(word + 2, "no-", strlen("no-")) == 0 ? word + strlen("-fno-") : NULL;
}

Listing look_up_option(Arena *arena, const OptionLists *lists, const char *word) {
  const char *negated = negated_name(word);
  const char *plain = negated ? arena_format(arena, "-%c%s", word[1], negated) : word;
  bool is_harmless = text_is_among(text_of(plain), lists->harmless);
  // A "no-" form is listed by its own name; a pattern there does not outweigh a harmless value.
  if (text_is_among(text_of(word), lists->lacking) && (negated || !is_harmless))
    return OPTION_LACKING;
  return is_harmless || text_is_among(text_of(plain), lists->lacking) ? OPTION_HARMLESS
                                                                      : OPTION_UNLISTED;
}

void refuse_lacking(Diagnostics *diag, const char *word) {
  diag_error(diag, 0, "Vitro does not support the option '%s'", word);
}

void refuse_unknown(Diagnostics *diag, const char *word) {
  Suggestion suggestion = {.wanted = text_of(word)};
  for (size_t i = 0; i < option_row_count; i++) {
    suggestion_offer(&suggestion, text_of(option_rows[i].name));
  }
  bool is_warning = word[1] == 'W';
  Text nearest = is_warning ? warning_suggest(word) : suggestion.best;
  if (nearest.length) {
    diag_error(diag, 0, "unrecognized command-line option '%s'; did you mean '%s%.*s'?", word,
               is_warning ? "-W" : "", TEXT_ARGS(nearest));
  } else {
    diag_error(diag, 0, "unrecognized command-line option '%s'", word);
  }
}
