g3 1 1 0	# problem mix
 4 4 1 4 0	# vars, algcons, objs, ranges, eqns
 0 0	# nonlinear cons, objs
 0 0	# network cons: nonlinear, linear
 0 0 0	# nonlinear vars in cons, objs, both
 0 0 0 1	# linear network vars; funcs; arith, flags
 1 1 0 0 0	# discrete vars: binary, integer, nonlinear (b,c,o)
 7 4	# nonzeros in Jacobian, gradients
 0 0	# max name lengths: cons/objs, vars
 0 0 0 0 0	# common exprs: b,c,o,c1,o1
S0 4 priority
0 1
2 2
3 3
1 4
b
1 3
2 -2
0 0 1
0 0 9
x1
0 1
r
1 7.5
0 2 4
4 1
2 0.5
C0
n0
C1
n0
C2
n0
C3
n0
O0 1
n7
k3
2
3
5
J0 2
0 1
3 2
J1 2
2 1
3 1
J2 2
2 1
1 1
J3 1
0 1
G0 4
0 1.5
2 4
3 1
1 -1
