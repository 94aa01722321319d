objective value:                                  0.9
bin                                               0.1 	(obj:-1)
items                                               1 	(obj:1)
