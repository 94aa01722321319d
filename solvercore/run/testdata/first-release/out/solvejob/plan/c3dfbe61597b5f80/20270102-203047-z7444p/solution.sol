objective value:                                    9
a                                                   1 	(obj:4)
b                                                   1 	(obj:5)
