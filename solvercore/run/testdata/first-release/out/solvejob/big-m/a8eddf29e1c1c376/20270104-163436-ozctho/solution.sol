objective value:                                -41.5
a                                                   1 	(obj:5)
n                                                  -2 	(obj:7)
x                                                 6.5 	(obj:-5)
