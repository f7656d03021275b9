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
  X(IMPLICIT, "implicit", ALL)                                                                     \
  X(FORMAT, "format", ALL)                                                                         \
  X(FORMAT_2, "format=2", ON_REQUEST)                                                              \
  /* About profiles. */                                                                            \
  X(COVERAGE_MISMATCH, "coverage-mismatch", ALWAYS)                                                \
  X(MISSING_PROFILE, "missing-profile", ALWAYS)                                                    \
  /* The preprocessor's. */                                                                        \
  X(BUILTIN_MACRO_REDEFINED, "builtin-macro-redefined", ALWAYS)                                    \
  X(COMMENT, "comment", ALL)                                                                       \
  X(CPP, "cpp", ALWAYS)                                                                            \
  X(DATE_TIME, "date-time", ON_REQUEST)                                                            \
  X(ENDIF_LABELS, "endif-labels", ALWAYS)                                                          \
  X(EXPANSION_TO_DEFINED, "expansion-to-defined", EXTRA)                                           \
  X(MISSING_INCLUDE_DIRS, "missing-include-dirs", ON_REQUEST)                                      \
  X(MULTICHAR, "multichar", ALWAYS)                                                                \
  X(PRAGMAS, "pragmas", ALWAYS)                                                                    \
  X(TRIGRAPHS, "trigraphs", ALL)                                                                   \
  X(UNDEF, "undef", ON_REQUEST)                                                                    \
  X(UNKNOWN_PRAGMAS, "unknown-pragmas", ALL)                                                       \
  X(VARIADIC_MACROS, "variadic-macros", PEDANTIC)                                                  \
  /* The compiler's. */                                                                            \
  X(ADDRESS, "address", ALL)                                                                       \
  X(ATTRIBUTES, "attributes", ALWAYS)                                                              \
  X(CHAR_SUBSCRIPTS, "char-subscripts", ALL)                                                       \
  X(COMPARE_DISTINCT_POINTER_TYPES, "compare-distinct-pointer-types", ALWAYS)                      \
  X(DECLARATION_AFTER_STATEMENT, "declaration-after-statement", ON_REQUEST)                        \
  X(DEPRECATED_DECLARATIONS, "deprecated-declarations", ALWAYS)                                    \
  X(DISCARDED_ARRAY_QUALIFIERS, "discarded-array-qualifiers", ALWAYS)                              \
  X(DISCARDED_QUALIFIERS, "discarded-qualifiers", ALWAYS)                                          \
  X(DIV_BY_ZERO, "div-by-zero", ALWAYS)                                                            \
  X(EMPTY_BODY, "empty-body", EXTRA)                                                               \
  X(FORMAT_EXTRA_ARGS, "format-extra-args", FORMAT)                                                \
  X(FORMAT_SECURITY, "format-security", FORMAT_2)                                                  \
  X(IGNORED_QUALIFIERS, "ignored-qualifiers", EXTRA)                                               \
  X(IMPLICIT_FALLTHROUGH, "implicit-fallthrough", EXTRA)                                           \
  X(IMPLICIT_FUNCTION_DECLARATION, "implicit-function-declaration", ALWAYS)                        \
  X(IMPLICIT_INT, "implicit-int", ALWAYS)                                                          \
  X(INCOMPATIBLE_POINTER_TYPES, "incompatible-pointer-types", ALWAYS)                              \
  X(INT_CONVERSION, "int-conversion", ALWAYS)                                                      \
  X(INT_TO_POINTER_CAST, "int-to-pointer-cast", ALWAYS)                                            \
  X(LOGICAL_NOT_PARENTHESES, "logical-not-parentheses", ALL)                                       \
  X(MISLEADING_INDENTATION, "misleading-indentation", ALL)                                         \
  X(MISSING_BRACES, "missing-braces", ALL)                                                         \
  X(MISSING_FIELD_INITIALIZERS, "missing-field-initializers", EXTRA)                               \
  X(MISSING_PROTOTYPES, "missing-prototypes", ON_REQUEST)                                          \
  X(NONNULL, "nonnull", ALL)                                                                       \
  X(OLD_STYLE_DEFINITION, "old-style-definition", ON_REQUEST)                                      \
  X(OVERFLOW, "overflow", ALWAYS)                                                                  \
  X(PARENTHESES, "parentheses", ALL)                                                               \
  X(POINTER_ARITH, "pointer-arith", PEDANTIC)                                                      \
  X(POINTER_SIGN, "pointer-sign", ALL_OR_PEDANTIC)                                                 \
  X(POINTER_TO_INT_CAST, "pointer-to-int-cast", ALWAYS)                                            \
  X(PSABI, "psabi", ALWAYS)                                                                        \
  X(RETURN_LOCAL_ADDR, "return-local-addr", ALWAYS)                                                \
  X(RETURN_TYPE, "return-type", ALL)                                                               \
  X(SEQUENCE_POINT, "sequence-point", ALL)                                                         \
  X(SHADOW, "shadow", ON_REQUEST)                                                                  \
  X(SHIFT_COUNT_NEGATIVE, "shift-count-negative", ALWAYS)                                          \
  X(SHIFT_COUNT_OVERFLOW, "shift-count-overflow", ALWAYS)                                          \
  X(SIGN_COMPARE, "sign-compare", EXTRA)                                                           \
  X(SIZEOF_ARRAY_ARGUMENT, "sizeof-array-argument", ALWAYS)                                        \
  X(SIZEOF_POINTER_DIV, "sizeof-pointer-div", ALL)                                                 \
  X(SIZEOF_POINTER_MEMACCESS, "sizeof-pointer-memaccess", ALL)                                     \
  X(STRICT_PROTOTYPES, "strict-prototypes", ON_REQUEST)                                            \
  X(SWITCH, "switch", ALL)                                                                         \
  X(SWITCH_ENUM, "switch-enum", ON_REQUEST)                                                        \
  X(TYPE_LIMITS, "type-limits", EXTRA)                                                             \
  X(UNINITIALIZED, "uninitialized", ALL)                                                           \
  X(UNUSED_BUT_SET_PARAMETER, "unused-but-set-parameter", UNUSED_AND_EXTRA)                        \
  X(UNUSED_BUT_SET_VARIABLE, "unused-but-set-variable", UNUSED)                                    \
  X(UNUSED_FUNCTION, "unused-function", UNUSED)                                                    \
  X(UNUSED_LABEL, "unused-label", UNUSED)                                                          \
  X(UNUSED_PARAMETER, "unused-parameter", UNUSED_AND_EXTRA)                                        \
  X(UNUSED_RESULT, "unused-result", ALWAYS)                                                        \
  X(UNUSED_VALUE, "unused-value", UNUSED)                                                          \
  X(UNUSED_VARIABLE, "unused-variable", UNUSED)                                                    \
  X(VLA, "vla", ON_REQUEST)                                                                        \
  X(DANGLING_ELSE, "dangling-else", PARENTHESES)                                                   \
  X(MAYBE_UNINITIALIZED, "maybe-uninitialized", UNINITIALIZED)                                     \
  X(UNUSED_CONST_VARIABLE, "unused-const-variable", UNUSED_VARIABLE)

#endif
