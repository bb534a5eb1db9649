; Couriers carry parcels between the rooms of a building, one parcel at a time.
; A door between two rooms may be locked. Its key must then be fetched, and stays in the lock.

(define (domain couriers)
  (:requirements :typing :action-costs)
  (:types room courier item - object
          parcel key - item)
  (:predicates (in ?c - courier ?r - room)
               (lies ?i - item ?r - room)
               (holds ?c - courier ?i - item)
               (free ?c - courier)
               (open ?from ?to - room)
               (unlocks ?k - key ?from ?to - room))
  (:functions (distance ?from ?to - room) - number
              (total-cost) - number)

  (:action walk
    :parameters (?c - courier ?from ?to - room)
    :precondition (and (in ?c ?from) (open ?from ?to))
    :effect (and (not (in ?c ?from)) (in ?c ?to)
                 (increase (total-cost) (distance ?from ?to))))

  (:action take
    :parameters (?c - courier ?i - item ?r - room)
    :precondition (and (in ?c ?r) (lies ?i ?r) (free ?c))
    :effect (and (not (lies ?i ?r)) (not (free ?c)) (holds ?c ?i)
                 (increase (total-cost) 1)))

  (:action leave
    :parameters (?c - courier ?i - item ?r - room)
    :precondition (and (in ?c ?r) (holds ?c ?i))
    :effect (and (not (holds ?c ?i)) (free ?c) (lies ?i ?r)
                 (increase (total-cost) 1)))

  ; This costs nothing.
  (:action unlock
    :parameters (?c - courier ?k - key ?from ?to - room)
    :precondition (and (in ?c ?from) (holds ?c ?k) (unlocks ?k ?from ?to))
    :effect (and (not (holds ?c ?k)) (free ?c) (open ?from ?to) (open ?to ?from))))
