\ Three jobs on two machines, in Manne's form. sJM is the start of job J on machine M,
\ and yIJM is 1 if job I goes before job J on machine M.
Minimize
 makespan
Subject To
 s12 - s11 >= 3
 s21 - s22 >= 4
 s32 - s31 >= 2
 makespan - s12 >= 2
 makespan - s21 >= 5
 makespan - s32 >= 6
 s21 - s11 - 100 y121 >= -97
 s11 - s21 + 100 y121 >= 5
 s31 - s11 - 100 y131 >= -97
 s11 - s31 + 100 y131 >= 2
 s31 - s21 - 100 y231 >= -95
 s21 - s31 + 100 y231 >= 2
 s22 - s12 - 100 y122 >= -98
 s12 - s22 + 100 y122 >= 4
 s32 - s12 - 100 y132 >= -98
 s12 - s32 + 100 y132 >= 6
 s32 - s22 - 100 y232 >= -96
 s22 - s32 + 100 y232 >= 6
Binary
 y121 y131 y231 y122 y132 y232
End
