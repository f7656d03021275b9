#define self self + 1
self // => self + 1
#define ping pong
#define pong ping
ping pong // => ping pong
#define same(x) x
same(self) // => self + 1
same(same)(1) // => same(1)
same(same(same(2))) // => 2
same // => same
#define later same
later(3) // => 3
#define open same(
open 4) // => 4
#define left(x) x * right
#define right(x) left(x)
left(2)(9) // => 2 * 9 * right
#define outer(x) same(inner)(x)
#define inner(x) same(x)
outer(5) // => 5
#define nothing
#define postponed same nothing (6)
postponed // => same(6)
#define scan(x) x
same(postponed) scan(postponed) // => same(6) 6
same /* between */
  (7) // => 7
#define pair(a, b) b a
pair((1, 2), [3) // => [3 (1, 2)
pair(, ) ; // => ;
#define none() 8
none() none( ) none // => 8 8 none
#define twice(x) x x
twice(__COUNTER__) __COUNTER__ // => 0 0 1
#define unused(x) 9
unused(pair(1)) // => 9
same(
#ifdef same
  10
#else
  11
#endif
) // => 10
#define keyword(int, if) if int
keyword(a, b) int // => b a int
