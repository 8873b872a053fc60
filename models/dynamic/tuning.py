"""What the model assumes."""

from pitchcast.models.dynamic.axis import Axis, Kind, Trait

SUPREMACY = Axis(
    -1,
    0.28,
    (Trait(Kind.TRUE, 0.08, 1e5, 0.01, 1, 0.01),),
    (Trait(Kind.TRUE, 0.25, 5000, 0.12, 0.95, 0.1), Trait(Kind.TRUE, 0.05, 40, 0.15, 0, 0.05)),
    (-0.55, 0.55, -0.3),
    0.1,
    0.08,
)
PACE = Axis(
    1,
    0.25,
    (Trait(Kind.TRUE, 0.1, 1e5, 0.02, 1, 0.02),),
    (Trait(Kind.TRUE, 0.06, 1000, 0.04, 0.85, 0.03),),
    (0, 0, 0),
    0.02,
    0.02,
)
AXES = (SUPREMACY, PACE)
NOISE = ((1.25, 0.9, 0.08), (0.63, 0.5, 0.05))
RHO = -0.06
