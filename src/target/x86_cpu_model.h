// What __builtin_cpu_supports and __builtin_cpu_is read and the runtime library fills in, numbered
// as gcc numbers it so that objects mix:
//
//   unsigned __cpu_model[4];     vendor, type, subtype, features 0 to 31
//   unsigned __cpu_features2[3]; features from 32 on
#ifndef VITRO_TARGET_X86_CPU_MODEL_H
#define VITRO_TARGET_X86_CPU_MODEL_H

enum { CPU_WORD_VENDOR, CPU_WORD_TYPE, CPU_WORD_SUBTYPE, CPU_WORD_FEATURES, CPU_MODEL_WORDS };

// A feature's number is its place in this list, and X86_CPU_LEVELS carries on from there.
// name, its bit in <cpuid.h>, the register of cpuid with that bit, what the kernel must save
#define X86_CPU_FEATURES(X)                                                                        \
  X("cmov", CMOV, BASIC_EDX, NONE)                                                                 \
  X("mmx", MMX, BASIC_EDX, NONE)                                                                   \
  X("popcnt", POPCNT, BASIC_ECX, NONE)                                                             \
  X("sse", SSE, BASIC_EDX, NONE)                                                                   \
  X("sse2", SSE2, BASIC_EDX, NONE)                                                                 \
  X("sse3", SSE3, BASIC_ECX, NONE)                                                                 \
  X("ssse3", SSSE3, BASIC_ECX, NONE)                                                               \
  X("sse4.1", SSE4_1, BASIC_ECX, NONE)                                                             \
  X("sse4.2", SSE4_2, BASIC_ECX, NONE)                                                             \
  X("avx", AVX, BASIC_ECX, YMM)                                                                    \
  X("avx2", AVX2, MORE_EBX, YMM)                                                                   \
  X("sse4a", SSE4a, EXTENDED_ECX, NONE)                                                            \
  X("fma4", FMA4, EXTENDED_ECX, YMM)                                                               \
  X("xop", XOP, EXTENDED_ECX, YMM)                                                                 \
  X("fma", FMA, BASIC_ECX, YMM)                                                                    \
  X("avx512f", AVX512F, MORE_EBX, ZMM)                                                             \
  X("bmi", BMI, MORE_EBX, NONE)                                                                    \
  X("bmi2", BMI2, MORE_EBX, NONE)                                                                  \
  X("aes", AES, BASIC_ECX, NONE)                                                                   \
  X("pclmul", PCLMUL, BASIC_ECX, NONE)                                                             \
  X("avx512vl", AVX512VL, MORE_EBX, ZMM)                                                           \
  X("avx512bw", AVX512BW, MORE_EBX, ZMM)                                                           \
  X("avx512dq", AVX512DQ, MORE_EBX, ZMM)                                                           \
  X("avx512cd", AVX512CD, MORE_EBX, ZMM)                                                           \
  X("avx512er", AVX512ER, MORE_EBX, ZMM)                                                           \
  X("avx512pf", AVX512PF, MORE_EBX, ZMM)                                                           \
  X("avx512vbmi", AVX512VBMI, MORE_ECX, ZMM)                                                       \
  X("avx512ifma", AVX512IFMA, MORE_EBX, ZMM)                                                       \
  X("avx5124vnniw", AVX5124VNNIW, MORE_EDX, ZMM)                                                   \
  X("avx5124fmaps", AVX5124FMAPS, MORE_EDX, ZMM)                                                   \
  X("avx512vpopcntdq", AVX512VPOPCNTDQ, MORE_ECX, ZMM)                                             \
  X("avx512vbmi2", AVX512VBMI2, MORE_ECX, ZMM)                                                     \
  X("gfni", GFNI, MORE_ECX, NONE)                                                                  \
  X("vpclmulqdq", VPCLMULQDQ, MORE_ECX, YMM)                                                       \
  X("avx512vnni", AVX512VNNI, MORE_ECX, ZMM)                                                       \
  X("avx512bitalg", AVX512BITALG, MORE_ECX, ZMM)                                                   \
  X("avx512bf16", AVX512BF16, MORE_1_EAX, ZMM)                                                     \
  X("avx512vp2intersect", AVX512VP2INTERSECT, MORE_EDX, ZMM)                                       \
  X("3dnow", 3DNOW, EXTENDED_EDX, NONE)                                                            \
  X("3dnowp", 3DNOWP, EXTENDED_EDX, NONE)                                                          \
  X("adx", ADX, MORE_EBX, NONE)                                                                    \
  X("abm", ABM, EXTENDED_ECX, NONE)                                                                \
  X("cldemote", CLDEMOTE, MORE_ECX, NONE)                                                          \
  X("clflushopt", CLFLUSHOPT, MORE_EBX, NONE)                                                      \
  X("clwb", CLWB, MORE_EBX, NONE)                                                                  \
  X("clzero", CLZERO, SIZES_EBX, NONE)                                                             \
  X("cmpxchg16b", CMPXCHG16B, BASIC_ECX, NONE)                                                     \
  X("cmpxchg8b", CMPXCHG8B, BASIC_EDX, NONE)                                                       \
  X("enqcmd", ENQCMD, MORE_ECX, NONE)                                                              \
  X("f16c", F16C, BASIC_ECX, YMM)                                                                  \
  X("fsgsbase", FSGSBASE, MORE_EBX, NONE)                                                          \
  X("fxsave", FXSAVE, BASIC_EDX, NONE)                                                             \
  X("hle", HLE, MORE_EBX, NONE)                                                                    \
  X("ibt", IBT, MORE_EDX, NONE)                                                                    \
  X("lahf_lm", LAHF_LM, EXTENDED_ECX, NONE)                                                        \
  X("lm", LM, EXTENDED_EDX, NONE)                                                                  \
  X("lwp", LWP, EXTENDED_ECX, NONE)                                                                \
  X("lzcnt", LZCNT, EXTENDED_ECX, NONE)                                                            \
  X("movbe", MOVBE, BASIC_ECX, NONE)                                                               \
  X("movdir64b", MOVDIR64B, MORE_ECX, NONE)                                                        \
  X("movdiri", MOVDIRI, MORE_ECX, NONE)                                                            \
  X("mwaitx", MWAITX, EXTENDED_ECX, NONE)                                                          \
  X("osxsave", OSXSAVE, BASIC_ECX, NONE)                                                           \
  X("pconfig", PCONFIG, MORE_EDX, NONE)                                                            \
  X("pku", OSPKE, MORE_ECX, NONE)                                                                  \
  X("prefetchwt1", PREFETCHWT1, MORE_ECX, NONE)                                                    \
  X("prfchw", PRFCHW, EXTENDED_ECX, NONE)                                                          \
  X("ptwrite", PTWRITE, TRACE_EBX, NONE)                                                           \
  X("rdpid", RDPID, MORE_ECX, NONE)                                                                \
  X("rdrnd", RDRND, BASIC_ECX, NONE)                                                               \
  X("rdseed", RDSEED, MORE_EBX, NONE)                                                              \
  X("rtm", RTM, MORE_EBX, NONE)                                                                    \
  X("serialize", SERIALIZE, MORE_EDX, NONE)                                                        \
  X("sgx", SGX, MORE_EBX, NONE)                                                                    \
  X("sha", SHA, MORE_EBX, NONE)                                                                    \
  X("shstk", SHSTK, MORE_ECX, NONE)                                                                \
  X("tbm", TBM, EXTENDED_ECX, NONE)                                                                \
  X("tsxldtrk", TSXLDTRK, MORE_EDX, NONE)                                                          \
  X("vaes", VAES, MORE_ECX, YMM)                                                                   \
  X("waitpkg", WAITPKG, MORE_ECX, NONE)                                                            \
  X("wbnoinvd", WBNOINVD, SIZES_EBX, NONE)                                                         \
  X("xsave", XSAVE, BASIC_ECX, NONE)                                                               \
  X("xsavec", XSAVEC, XSAVE_EAX, NONE)                                                             \
  X("xsaveopt", XSAVEOPT, XSAVE_EAX, NONE)                                                         \
  X("xsaves", XSAVES, XSAVE_EAX, NONE)                                                             \
  X("amx-tile", AMX_TILE, MORE_EDX, TILES)                                                         \
  X("amx-int8", AMX_INT8, MORE_EDX, TILES)                                                         \
  X("amx-bf16", AMX_BF16, MORE_EDX, TILES)                                                         \
  X("uintr", UINTR, MORE_EDX, NONE)                                                                \
  X("hreset", HRESET, MORE_1_EAX, NONE)                                                            \
  X("kl", KL, MORE_ECX, NONE)                                                                      \
  X("aeskle", AESKLE, KEYS_EBX, NONE)                                                              \
  X("widekl", WIDEKL, KEYS_EBX, NONE)                                                              \
  X("avxvnni", AVXVNNI, MORE_1_EAX, YMM)                                                           \
  X("avx512fp16", AVX512FP16, MORE_EDX, ZMM)

#define X86_CPU_LEVELS(X) X("x86-64", 1) X("x86-64-v2", 2) X("x86-64-v3", 3) X("x86-64-v4", 4)

// name, constant, word of __cpu_model, value
#define X86_CPU_KINDS(X)                                                                           \
  X("intel", INTEL, VENDOR, 1)                                                                     \
  X("amd", AMD, VENDOR, 2)                                                                         \
  X("atom", ATOM, TYPE, 1)                                                                         \
  X("core2", CORE2, TYPE, 2)                                                                       \
  X("corei7", COREI7, TYPE, 3)                                                                     \
  X("amdfam10h", AMDFAM10H, TYPE, 4)                                                               \
  X("amdfam15h", AMDFAM15H, TYPE, 5)                                                               \
  X("silvermont", SILVERMONT, TYPE, 6)                                                             \
  X("knl", KNL, TYPE, 7)                                                                           \
  X("btver1", BTVER1, TYPE, 8)                                                                     \
  X("btver2", BTVER2, TYPE, 9)                                                                     \
  X("amdfam17h", AMDFAM17H, TYPE, 10)                                                              \
  X("knm", KNM, TYPE, 11)                                                                          \
  X("goldmont", GOLDMONT, TYPE, 12)                                                                \
  X("goldmont-plus", GOLDMONT_PLUS, TYPE, 13)                                                      \
  X("tremont", TREMONT, TYPE, 14)                                                                  \
  X("amdfam19h", AMDFAM19H, TYPE, 15)                                                              \
  X("nehalem", NEHALEM, SUBTYPE, 1)                                                                \
  X("westmere", WESTMERE, SUBTYPE, 2)                                                              \
  X("sandybridge", SANDYBRIDGE, SUBTYPE, 3)                                                        \
  X("barcelona", BARCELONA, SUBTYPE, 4)                                                            \
  X("shanghai", SHANGHAI, SUBTYPE, 5)                                                              \
  X("istanbul", ISTANBUL, SUBTYPE, 6)                                                              \
  X("bdver1", BDVER1, SUBTYPE, 7)                                                                  \
  X("bdver2", BDVER2, SUBTYPE, 8)                                                                  \
  X("bdver3", BDVER3, SUBTYPE, 9)                                                                  \
  X("bdver4", BDVER4, SUBTYPE, 10)                                                                 \
  X("znver1", ZNVER1, SUBTYPE, 11)                                                                 \
  X("ivybridge", IVYBRIDGE, SUBTYPE, 12)                                                           \
  X("haswell", HASWELL, SUBTYPE, 13)                                                               \
  X("broadwell", BROADWELL, SUBTYPE, 14)                                                           \
  X("skylake", SKYLAKE, SUBTYPE, 15)                                                               \
  X("skylake-avx512", SKYLAKE_AVX512, SUBTYPE, 16)                                                 \
  X("cannonlake", CANNONLAKE, SUBTYPE, 17)                                                         \
  X("icelake-client", ICELAKE_CLIENT, SUBTYPE, 18)                                                 \
  X("icelake-server", ICELAKE_SERVER, SUBTYPE, 19)                                                 \
  X("znver2", ZNVER2, SUBTYPE, 20)                                                                 \
  X("cascadelake", CASCADELAKE, SUBTYPE, 21)                                                       \
  X("tigerlake", TIGERLAKE, SUBTYPE, 22)                                                           \
  X("cooperlake", COOPERLAKE, SUBTYPE, 23)                                                         \
  X("sapphirerapids", SAPPHIRERAPIDS, SUBTYPE, 24)                                                 \
  X("alderlake", ALDERLAKE, SUBTYPE, 25)                                                           \
  X("znver3", ZNVER3, SUBTYPE, 26)                                                                 \
  X("rocketlake", ROCKETLAKE, SUBTYPE, 27)

#endif
