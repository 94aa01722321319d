import json
import sys

for line in sys.stdin:
    request = json.loads(line)
    x = request["inputs"]  # the bearing's columns and the variables, by name
    force = 2 * 400e3 / x["pinion"]  # N, from 400 N m of torque
    cost = 2 * x["price"] + 2e-4 * x["width"] * x["pinion"] ** 2
    load, safety = force / x["width"], x["rating"] / force
    metrics = {"cost": cost, "toothLoad": load, "bearingSafety": safety}
    print(json.dumps({"id": request["id"], "metrics": metrics}))
