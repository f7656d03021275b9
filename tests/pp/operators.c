#define quote(x) #x
#define show(x) quote(x)
#define nothing
quote(  a   +b /* c */ d  ) // => "a +b d"
quote() // => ""
quote("a\n" '\'' \n) // => "\"a\\n\" '\\'' \n"
quote(a
b) // => "a b"
quote(<: %:%: 0x10 007) // => "<: %:%: 0x10 007"
show(a nothing b) show([ nothing]) // => "a b" "[ ]"
#define both(a, b) a b
show(both(1, )2) // => "1 2"
#define join(a, b) a##b
#define one 1
join(one, one) join(o, ne) // => oneone 1
join(1, 2) join(0, 7) join(1e, +) join(., 5) // => 12 07 1e+ .5
join(<, <=) join(-, >) join(L, "s") join(u, 'c') // => <<= -> L"s" u'c'
join(, a) join(b, ) join(, ) // => a b
join(a b, c d) // => a bc d
#define three(a, b, c) a##b##c
three(1, , 3) three(, , 3) three(x, 1, y) // => 13 3 x1y
#define made fir##st
made // => first
#define hashes # ## #
show(hashes) // => "##"
#define wide(x) L## #x
wide(w) // => L"w"
#define plus +
+plus -nothing- both(a, )b // => + + - - a b
#define same(x) x
same(a)same(1) same(.)same(5) same(/)same(*) same(<)same(<) // => a 1 . 5 / * < <
