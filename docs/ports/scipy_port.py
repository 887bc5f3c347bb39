"""John's error by SciPy's quadrature, as a port: `partition-ref check -- python scipy_port.py`.

With A = δ²/(1 − ρ²) and B² = Aδ²/4,
P = ½ − (B/π) ∫ cosᵖx · exp(−(A/2) sin²x) · sinc(B sin x cos x) dx over 0 ≤ x ≤ π/2.
"""

import json
import math
import sys
import warnings

from scipy.integrate import quad


def john_error(p: float, n1: float, n2: float, distance: float) -> float:
    delta_squared = distance**2 / (1 + 1 / n2)
    unshared = -math.expm1(-math.log1p(1 / n1) - math.log1p(1 / n2))  # 1 − ρ²
    if not unshared:
        return math.erfc(distance / math.sqrt(8)) / 2
    a = delta_squared / unshared
    b = math.sqrt(a * delta_squared) / 2

    def integrand(x: float) -> float:
        angle = b * math.sin(x) * math.cos(x)
        sinc = math.sin(angle) / angle if angle else 1
        return math.cos(x) ** p * math.exp(-a / 2 * math.sin(x) ** 2) * sinc

    return 0.5 - b / math.pi * quad(integrand, 0, math.pi / 2)[0]


def reply(request: dict) -> dict:
    if "protocol" in request:
        return {"protocol": 1, "operations": ["john_error"], "numbers": "float64", "errors": False}
    given = {key: float(text) for key, text in request["input"].items()}
    return {"id": request["id"], "output": john_error(**given)}


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for line in sys.stdin:
        print(json.dumps(reply(json.loads(line))), flush=True)
