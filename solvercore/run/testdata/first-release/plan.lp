Maximize
 4 a + 5 b + 6 c
Subject To
 3 a + 4 b + 5 c <= 7
Binary
 a b c
End
