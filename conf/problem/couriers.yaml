# Ten planning tasks in PDDL: couriers carry parcels through a building with locked doors
kind: pddl
shipped: couriers
count: null
