#define all(...) [__VA_ARGS__] #__VA_ARGS__
all() all(1) all(1, (2, 3),4) // => [] "" [1] "1" [1, (2, 3), 4] "1, (2, 3),4"
#define named(first, rest...) rest first
named(1, 2, 3) named(1) // => 2, 3 1 1
#define log(format, ...) f(format, ##__VA_ARGS__)
log(a) log(a, ) log(a, b, c) // => f(a) f(a, ) f(a, b, c)
#define only(...) f(0, ##__VA_ARGS__)
only() only(1) // => f(0) f(0, 1)
#define nothing
#define maybe(...) f(0 __VA_OPT__(, (x)) __VA_ARGS__)
maybe() maybe(nothing) maybe(1) // => f(0) f(0) f(0, (x) 1)
#define inside(a, b, ...) __VA_OPT__(a##b, ) __VA_ARGS__
inside(p, q, r) // => pq, r
#define quoted(a, ...) #__VA_OPT__(a##a a##a)
quoted(, 0) quoted(z, 0) quoted(z) // => "" "zz zz" ""
#define edge(a, ...) __VA_OPT__(x a##a)##y
edge(, 1) edge(k, 1) edge(k) // => x y x kky y
#define once(...) __VA_OPT__(__VA_ARGS__)##1 __VA_ARGS__
once(__COUNTER__) // => 01 0
