(define (problem p02) (:domain couriers)
  (:objects room1 room2 room3 room4 - room
    courier1 - courier
    parcel1 parcel2 - parcel
    key1 - key)
  (:init
    (in courier1 room1) (free courier1)
    (open room1 room2) (open room2 room1)
    (= (distance room1 room2) 4) (= (distance room2 room1) 4)
    (unlocks key1 room1 room3) (unlocks key1 room3 room1)
    (= (distance room1 room3) 4) (= (distance room3 room1) 4)
    (open room1 room4) (open room4 room1)
    (= (distance room1 room4) 6) (= (distance room4 room1) 6)
    (open room2 room3) (open room3 room2)
    (= (distance room2 room3) 3) (= (distance room3 room2) 3)
    (lies key1 room1)
    (lies parcel1 room2)
    (lies parcel2 room4)
    (= (total-cost) 0))
  (:goal (and
    (lies parcel1 room4)
    (lies parcel2 room3)))
  (:metric minimize (total-cost)))
