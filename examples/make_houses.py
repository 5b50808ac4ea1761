"""Writes the example tables. Everything in them is made up.

Planted in them, for Tamis to find:

- `price` depends on area, district, rooms, year_built, metro_km, garage and sold, and on nothing else;
- `door_colour`, `agent`, `photos` and `lucky_number` are noise, `country` is constant, and `id` is an identifier;
- a few `area` values have lost their decimal point, which makes them ten times too large;
- `year_built` and `metro_km` have gaps, and a few rows have no price;
- in `garage`, NA means that there is none.

Usage: make_houses.py [FOLDER]
"""

import csv
import datetime
import random
import sys
from pathlib import Path

DISTRICTS = {"Harbour": 1.35, "Old Town": 1.2, "朝阳": 1.25, "North End": 1.0, "浦东": 1.1, "Millfield": 0.8}
GARAGES = {"NA": 0, "single": 14_000, "double": 30_000}


def house(number: int, draw: random.Random) -> dict[str, object]:
    def pick(choices: list[str]) -> str:
        return choices[int(draw.random() * len(choices))]

    def bell() -> float:
        return sum(draw.random() for _ in range(12)) - 6

    area = max(25, 95 + 28 * bell())
    rooms = max(1, round(area / 30 + 0.8 * bell()))
    district, garage = pick(list(DISTRICTS)), pick(list(GARAGES))
    year, metro_km, day = 1950 + int(72 * draw.random()), 4 * draw.random(), int(1095 * draw.random())
    price = 2600 * area * DISTRICTS[district] + 9000 * rooms + 800 * (year - 1950) - 14_000 * metro_km
    price += GARAGES[garage] + 35 * day + 22_000 * bell()
    return {
        "id": number,
        "district": district,
        "area": round(area * 10) if number % 130 == 7 else round(area, 1),
        "rooms": rooms,
        "year_built": "" if draw.random() < 0.06 else year,
        "metro_km": "n/a" if draw.random() < 0.03 else round(metro_km, 2),
        "garage": garage,
        "sold": datetime.date(2021, 1, 1) + datetime.timedelta(day),
        "door_colour": pick(["red", "green", "blue", "white"]),
        "agent": f"A{int(20 * draw.random()):02}",
        "photos": 3 + int(25 * draw.random()),
        "lucky_number": int(1000 * draw.random()),
        "country": "Nowhere",
        "price": "" if number % 400 == 123 else int(round(price, -2)),
    }


def write(path: Path, rows: list[dict[str, object]], without: str = "") -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        names = [name for name in rows[0] if name != without]
        writer = csv.DictWriter(file, names, extrasaction="ignore", lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent
    draw = random.Random(3)
    houses = [house(number, draw) for number in range(1, 1251)]
    write(folder / "houses.csv", houses[:1200])
    write(folder / "new_houses.csv", houses[1200:], without="price")
