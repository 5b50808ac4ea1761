"""Writes the tables that the guides use. Everything in them is made up.

Planted in `loans.csv`, whose new rows are `applications.csv`:

- about 6% of the loans default, which depends on bureau_score, utilisation, late_payments, years_employed, home and
  the ratio of amount to income, and on nothing else;
- `income` and `years_employed` have gaps, `late_payments` is mostly zero, and `loan_id` is an identifier;
- in `bureau_score`, -999 means that the bureau has no record, which is a risk of its own;
- `collection_calls` leaks the target, because the calls come after a missed payment;
- the new applicants use more of their credit limits.

Planted in `shop_sales.csv`, whose new rows are `next_week.csv`:

- `sold` depends on the shop's slowly wandering level, on its own weekly season, and on `promotion`;
- `visitors` follows the same day's sales, so it is not known in advance;
- a few days are absent.

Planted in `flats.csv`, whose new rows are `new_flats.csv`, both in GBK:

- 总价 (the price) depends on the area, aspect and decoration inside 房屋信息, on 区域, 小区 and 建成年份, on two of the
  tags in 标签, and on a high floor of a low building in 楼层;
- 单价 (the price of a square metre) leaks the target, 关注 is noise, and 编号 is an identifier;
- 暂无数据 stands for a missing value.

Planted in `samples.csv`, whose new rows are `new_samples.csv`:

- `response` depends on the five of its 2,000 genes that EFFECTS lists, and on nothing else.

Usage: make_guide_tables.py [FOLDER]
"""

import csv
import datetime
import math
import random
import sys
from pathlib import Path

Row = dict[str, object]

HOMES = {"rent": 0.35, "mortgage": 0.0, "own": -0.35}
SHOPS = {"Airport": 210, "Campus": 90, "Harbour": 140, "Market": 260, "Station": 180, "Suburb": 70}
DISTRICTS = {"西湖": 5.2, "上城": 4.6, "滨江": 4.4, "拱墅": 3.8, "萧山": 2.9, "余杭": 2.6}
ASPECTS = {"南": 1.0, "南北": 1.05, "东": 0.95, "北": 0.88}
DECORATIONS = {"精装": 1.08, "简装": 1.0, "毛坯": 0.92}
TAGS = {"近地铁": 1.1, "满五年": 1.0, "随时看房": 1.0, "有车位": 1.06, "VR看房": 1.0}
EFFECTS = {"gene_0137": 1.0, "gene_0512": -0.8, "gene_0901": 0.7, "gene_1333": -0.5, "gene_1780": 0.4}


class Draw(random.Random):
    """Draws that use only `random()`, whose sequence is the same in every version of Python."""

    def pick(self, choices: list[str]) -> str:
        return choices[int(self.random() * len(choices))]

    def between(self, low: int, high: int) -> int:
        return low + int(self.random() * (high - low + 1))

    def normal(self) -> float:
        return math.sqrt(-2 * math.log(1 - self.random())) * math.cos(math.tau * self.random())


def loan(number: int, draw: Draw, extra_utilisation: float = 0) -> Row:
    strain = draw.normal()
    income = 52_000 * math.exp(0.45 * draw.normal())
    amount = 11_000 * math.exp(0.55 * draw.normal())
    score = min(850, round(680 - 30 * strain + 45 * draw.normal()))
    has_record = draw.random() > 0.05
    utilisation = min(1, max(0, 0.42 + extra_utilisation + 0.1 * strain + 0.19 * draw.normal()))
    late = max(0, int(0.5 * strain + draw.normal() - 0.2))
    years, home = int(-6 * math.log(1 - draw.random())), draw.pick(list(HOMES))
    log_odds = -3.3 + (0.014 * (680 - score) if has_record else 0.9) + 2.2 * (utilisation - 0.42) + 0.55 * late
    log_odds += 0.9 * math.log(amount / income / 0.21) - 0.08 * min(years, 12) + HOMES[home]
    default = draw.random() < 1 / (1 + math.exp(-log_odds))
    return {
        "loan_id": f"L{number:06}",
        "age": 21 + years + draw.between(0, 25),
        "income": "" if draw.random() < 0.08 else int(round(income, -2)),
        "amount": int(round(amount, -2)),
        "bureau_score": score if has_record else -999,
        "utilisation": round(utilisation, 2),
        "late_payments": late,
        "years_employed": "" if draw.random() < 0.04 else years,
        "home": home,
        "channel": draw.pick(["app", "branch", "broker"]),
        "collection_calls": draw.between(1, 9) if default else 0,
        "default": int(default),
    }


def shop_days(shop: str, days: list[datetime.date], draw: Draw) -> list[Row]:
    weekend = 0.7 if shop in ("Campus", "Station") else 1.3
    season = [(weekend if weekday >= 5 else 1) * (1 + 0.06 * draw.normal()) for weekday in range(7)]
    level, rows = 0.0, []
    for day in days:
        level = 0.995 * level + 0.018 * draw.normal()
        promotion = draw.random() < 0.12
        sold = SHOPS[shop] * season[day.weekday()] * math.exp(level + 0.3 * promotion + 0.06 * draw.normal())
        visitors = round(3 * sold * (1 + 0.07 * draw.normal()))
        rows.append({"day": day, "shop": shop, "promotion": int(promotion), "visitors": visitors, "sold": round(sold)})
    return rows


def flat(number: int, draw: Draw, estates: dict[str, tuple[str, float]]) -> Row:
    estate = draw.pick(list(estates))
    district, premium = estates[estate]
    area = round(max(35, 95 + 27 * draw.normal()), 1)
    rooms = max(1, round(area / 32 + 0.5 * draw.normal()))
    aspect, decoration = draw.pick(list(ASPECTS)), draw.pick(list(DECORATIONS))
    floor, storeys = draw.pick(["低", "中", "高"]), int(draw.pick(["6", "6", "7", "11", "18", "26", "33"]))
    year, tags = draw.between(1992, 2022), [tag for tag in TAGS if draw.random() < 0.45]
    rate = DISTRICTS[district] * premium * ASPECTS[aspect] * DECORATIONS[decoration] * math.prod(map(TAGS.get, tags))
    rate *= (1 + 0.008 * (year - 2007)) * (0.8 if floor == "高" and storeys <= 7 else 1) * (1 + 0.05 * draw.normal())
    price = round(rate * area)
    return {
        "编号": f"HZ{number:05}",
        "区域": district,
        "小区": estate,
        "房屋信息": f"{rooms}室{1 + (area > 80)}厅 | {area}平米 | {aspect} | {decoration}",
        "楼层": f"{floor}楼层(共{storeys}层)",
        "建成年份": "暂无数据" if draw.random() < 0.07 else f"{year}年",
        "标签": ",".join(tags),
        "关注": f"{draw.between(0, 120)}人关注",
        "单价": f"{round(10_000 * price / area):,}元/平",
        "总价": f"{price}万",
    }


def sample(number: int, draw: Draw, genes: list[str]) -> Row:
    levels = {gene: round(draw.normal(), 2) for gene in genes}
    response = 10 + sum(effect * levels[gene] for gene, effect in EFFECTS.items()) + draw.normal()
    return {"sample_id": f"S{number:03}", **levels, "response": round(response, 2)}


def write(path: Path, rows: list[Row], without: tuple[str, ...] = (), encoding: str = "utf-8") -> None:
    with path.open("w", encoding=encoding, newline="") as file:
        names = [name for name in rows[0] if name not in without]
        writer = csv.DictWriter(file, names, extrasaction="ignore", lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def write_loans(folder: Path, draw: Draw) -> None:
    write(folder / "loans.csv", [loan(number, draw) for number in range(1, 8001)])
    applications = [loan(number, draw, extra_utilisation=0.13) for number in range(8001, 9001)]
    write(folder / "applications.csv", applications, without=("collection_calls", "default"))


def write_sales(folder: Path, draw: Draw) -> None:
    days = [datetime.date(2024, 1, 1) + datetime.timedelta(offset) for offset in range(77 * 7 + 14)]
    rows = [row for rows in zip(*(shop_days(shop, days, draw) for shop in SHOPS), strict=True) for row in rows]
    week = 7 * len(SHOPS)
    write(folder / "shop_sales.csv", [row for row in rows[:-week] if draw.random() > 0.01])
    write(folder / "next_week.csv", rows[-week:], without=("visitors", "sold"))


def write_flats(folder: Path, draw: Draw) -> None:
    names = [
        first + second + end
        for first in "翠金银锦云春"
        for second in "湖桂江山溪"
        for end in ("花园", "公寓", "新村", "家园")
    ]
    estates = {name: (draw.pick(list(DISTRICTS)), 1 + 0.1 * draw.normal()) for name in names}
    flats = [flat(number, draw, estates) for number in range(1, 3051)]
    write(folder / "flats.csv", flats[:3000], encoding="gbk")
    write(folder / "new_flats.csv", flats[3000:], without=("单价", "总价"), encoding="gbk")


def write_samples(folder: Path, draw: Draw) -> None:
    genes = [f"gene_{number:04}" for number in range(1, 2001)]
    samples = [sample(number, draw, genes) for number in range(1, 321)]
    write(folder / "samples.csv", samples[:300])
    write(folder / "new_samples.csv", samples[300:], without=("response",))


if __name__ == "__main__":
    folder = Path(sys.argv[1] if len(sys.argv) > 1 else ".")
    folder.mkdir(parents=True, exist_ok=True)
    for seed, write_tables in enumerate((write_loans, write_sales, write_flats, write_samples)):
        write_tables(folder, Draw(seed))
