(define (problem p03) (:domain couriers)
  (:objects room1 room2 room3 room4 room5 - room
    courier1 - courier
    parcel1 parcel2 parcel3 - parcel
    key1 - key)
  (:init
    (in courier1 room1) (free courier1)
    (open room1 room2) (open room2 room1)
    (= (distance room1 room2) 6) (= (distance room2 room1) 6)
    (open room1 room3) (open room3 room1)
    (= (distance room1 room3) 2) (= (distance room3 room1) 2)
    (open room2 room4) (open room4 room2)
    (= (distance room2 room4) 6) (= (distance room4 room2) 6)
    (unlocks key1 room4 room5) (unlocks key1 room5 room4)
    (= (distance room4 room5) 2) (= (distance room5 room4) 2)
    (open room3 room5) (open room5 room3)
    (= (distance room3 room5) 5) (= (distance room5 room3) 5)
    (lies key1 room3)
    (lies parcel1 room5)
    (lies parcel2 room2)
    (lies parcel3 room5)
    (= (total-cost) 0))
  (:goal (and
    (lies parcel1 room2)
    (lies parcel2 room4)
    (lies parcel3 room4)))
  (:metric minimize (total-cost)))
