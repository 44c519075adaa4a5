_target_: numpy.geomspace
start: 100
stop: 1
num: 20
