// Every warning that has a name, as X(identifier, name after -W, what turns it on).
//
// The last column is another row, which then acts as a group, or one of ALWAYS, ON_REQUEST,
// ALL_OR_PEDANTIC and UNUSED_AND_EXTRA. A group comes before its members.
#ifndef VITRO_BASE_WARNING_LIST_H
#define VITRO_BASE_WARNING_LIST_H

#define WARNINGS(X)                                                                                \
  /* Groups. */                                                                                    \
  X(ALL, "all", ON_REQUEST)                                                                        \
  X(EXTRA, "extra", ON_REQUEST)                                                                    \
  X(PEDANTIC, "pedantic", ON_REQUEST)                                                              \
  X(UNUSED, "unused", ALL)                                                                         \
  X(FORMAT, "format", ALL)                                                                         \
  X(FORMAT_2, "format=2", ON_REQUEST)                                                              \
  /* The preprocessor's. */                                                                        \
  X(BUILTIN_MACRO_REDEFINED, "builtin-macro-redefined", ALWAYS)                                    \
  X(COMMENT, "comment", ALL)                                                                       \
  X(CPP, "cpp", ALWAYS)                                                                            \
  X(DATE_TIME, "date-time", ON_REQUEST)                                                            \
  X(ENDIF_LABELS, "endif-labels", ALWAYS)                                                          \
  X(EXPANSION_TO_DEFINED, "expansion-to-defined", EXTRA)                                           \
  X(MULTICHAR, "multichar", ALWAYS)                                                                \
  X(PRAGMAS, "pragmas", ALWAYS)                                                                    \
  X(UNDEF, "undef", ON_REQUEST)                                                                    \
  X(UNKNOWN_PRAGMAS, "unknown-pragmas", ALL)                                                       \
  /* The compiler's. */                                                                            \
  X(ATTRIBUTES, "attributes", ALWAYS)                                                              \
  X(FORMAT_SECURITY, "format-security", FORMAT_2)                                                  \
  X(POINTER_SIGN, "pointer-sign", ALL_OR_PEDANTIC)                                                 \
  X(SIGN_COMPARE, "sign-compare", EXTRA)                                                           \
  X(UNUSED_PARAMETER, "unused-parameter", UNUSED_AND_EXTRA)                                        \
  X(UNUSED_VARIABLE, "unused-variable", UNUSED)

#endif
