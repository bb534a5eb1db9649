(define (problem p01) (:domain couriers)
  (:objects room1 room2 room3 - room
    courier1 - courier
    parcel1 - parcel
    key1 - key)
  (:init
    (in courier1 room1) (free courier1)
    (open room1 room2) (open room2 room1)
    (= (distance room1 room2) 2) (= (distance room2 room1) 2)
    (unlocks key1 room1 room3) (unlocks key1 room3 room1)
    (= (distance room1 room3) 5) (= (distance room3 room1) 5)
    (lies key1 room2)
    (lies parcel1 room2)
    (= (total-cost) 0))
  (:goal (and
    (lies parcel1 room3)))
  (:metric minimize (total-cost)))
