"""The fields of each kind of page. A name means one type in all kinds, so one table holds them."""

from typing import TypedDict, get_args


class Recipe(TypedDict):
    ingredients: list[str] | None
    instructions: list[str] | None
    yields: str | None
    total_minutes: int | None


class Product(TypedDict):
    price: float | None
    currency: str | None
    sku: str | None
    brand: str | None
    availability: str | None
    rating: float | None
    review_count: int | None
    image: str | None
    gtin: str | None


class Post(TypedDict):
    author: str | None
    published: str | None
    text: str


class Thread(TypedDict):
    posts: list[Post] | None


class Job(TypedDict):
    employer: str | None
    location: str | None
    employment_type: str | None
    salary_min: float | None
    salary_max: float | None
    salary_period: str | None
    currency: str | None
    valid_through: str | None


class Event(TypedDict):
    start: str | None
    end: str | None
    location: str | None
    organizer: str | None
    price: float | None
    currency: str | None


class Question(TypedDict):
    question: str
    answer: str


class Faq(TypedDict):
    questions: list[Question] | None


Data = Recipe | Product | Thread | Job | Event | Faq

MONEY = ("price", "salary_min", "salary_max")
# What else the fields are called. A column's name is compared with these by its meaning.
MEANINGS: dict[str, tuple[str, ...]] = {
    **{key: () for kind in get_args(Data) for key in kind.__annotations__},
    "headline": ("name", "product name", "recipe name"),
    "author": ("writer", "written by"),
    "published": ("publication date", "date published", "posted"),
    "instructions": ("steps", "method", "directions"),
    "yields": ("servings", "serves", "portions", "number of servings"),
    "total_minutes": ("total time", "time"),
    "price": ("cost",),
    "sku": ("item number", "product code"),
    "brand": ("manufacturer",),
    "availability": ("in stock", "available"),
    "rating": ("stars",),
    "review_count": ("number of reviews",),
    "image": ("picture", "photo", "image url"),
    "gtin": ("ean", "upc", "barcode"),
    "employer": ("company",),
    "location": ("place", "venue"),
    "salary_min": ("salary", "pay"),
    "valid_through": ("deadline", "closing date"),
    "start": ("start date",),
    "end": ("end date",),
    "questions": ("faq",),
}
# These name a part of the field, and mean the whole only where a page states nothing but the whole.
PARTS = {"total_minutes": ("cooking time",)}
