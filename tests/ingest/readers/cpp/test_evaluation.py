"""Each piece of C++ gives what a compiler would, or is refused."""

import pytest

from ingest.readers.cpp.evaluation import Evaluator, Outside, following
from ingest.readers.cpp.macros import Macros
from ingest.readers.cpp.syntax import parse, source_text
from ingest.readers.cpp.translation_unit import TranslationUnit
from ingest.readers.cpp.values import Closure, Scope, StepBudget, Unfollowable

BEFORE = """
using Ints = std::vector<int>;
typedef std::pair<int, int> Two;
enum Size { SMALL, LARGE = 5, LARGER };
struct Box { Ints held = {1}; };
struct Base { int first; Base(int given) : first(given) {} };
struct Derived : Base { Derived() : Base(4) {} };
#define GONE 1
#undef GONE
#define TWICE(x) ((x) * 2)
"""

# What `v`, which starts as {1, 2, 3}, holds afterwards.
FOLLOWED = [
    ("v = {-7 / 2, -7 % 2, 1 << 3, 6 & 3};", [-3, -1, 8, 2]),
    ("v = {0x10, 010, 1'000, 0b11};", [16, 8, 1000, 3]),
    ("v = {static_cast<int>(2.9), (int)-2.9, int(7 / 2.0 * 2)};", [2, -2, 7]),
    ("v = {INT16_MIN, std::numeric_limits<uint8_t>::max()};", [-32768, 255]),
    ("v = {SMALL, LARGE, LARGER, TWICE(1 + 2)};", [0, 5, 6, 6]),
    ("int GONE = 9; v = {GONE};", [9]),
    ("int n = 1; n += 2; int m = n++; v = {n, m, --m};", [4, 3, 2]),
    ("v = {std::min(1, 2), std::max(1, 2), !0 && (0 || 3)};", [1, 2, 1]),
    ("v.insert(v.begin() + 1, 9); v.insert(v.end(), 2, 7);", [1, 9, 2, 3, 7, 7]),
    ("Ints w = {8}; v.insert(v.end(), w.begin(), w.end());", [1, 2, 3, 8]),
    ("v.insert(v.begin(), {5, 6});", [5, 6, 1, 2, 3]),
    ("v.resize(2); v.resize(3, 7);", [1, 2, 7]),
    ("v.reserve(9); v.pop_back(); v.front() = v.back(); v.at(1) = 0;", [2, 0]),
    ("v.assign(2, 4);", [4, 4]),
    ("std::fill(v.begin() + 1, v.end(), 0);", [1, 0, 0]),
    ("std::fill_n(std::back_inserter(v), 2, 0);", [1, 2, 3, 0, 0]),
    ("Ints w = {8}; std::copy(w.begin(), w.end(), v.begin());", [8, 2, 3]),
    ("std::transform(v.begin(), v.end(), v.begin(), [](int n) { return -n; });", [-1, -2, -3]),
    ("for (auto it = v.begin(); it != v.end(); ++it) *it += 1;", [2, 3, 4]),
    ("for (auto& n : v) n *= 2; for (auto n : v) n = 0;", [2, 4, 6]),
    ("while (true) { if (v.size() == 1) break; v.pop_back(); }", [1]),
    ("int n = 1; auto get = [n]() { return n; }; n = 2; v = {get()};", [1]),
    ("auto [a, b] = std::make_pair(4, 5); v = {b, a};", [5, 4]),
    ("Two two = {4, 5}; v = {two.second, std::get<0>(two)};", [5, 4]),
    ("int plain[] = {4, 5}; v = {plain[1]};", [5]),
    ("std::map<int, int> m = {{2, 1}, {1, 7}}; for (auto p : m) v[p.first] = p.second;", [1, 7, 1]),
    ("std::map<int, int> m = {{2, 1}}; v = {int(m.count(2)), m.find(3) == m.end()};", [1, 1]),
    ("Box one; Box other = one; other.held.clear(); v = one.held;", [1]),
    ("Derived made; v = {made.first};", [4]),
    ('v = {strcmp("a" "b", "ab")};', [0]),
]


def result(code):
    budget = StepBudget()
    text = source_text(f"{BEFORE}Ints Run() {{ Ints v = {{1, 2, 3}}; {code} return v; }}".encode())
    program = TranslationUnit(parse(Macros(budget).expanded(text)))
    evaluator = Evaluator(program, Outside(lambda name: None, {}), budget)
    with following():
        return evaluator.invoke(Closure(program.functions["Run"][0], Scope()), [])


@pytest.mark.parametrize(("code", "held"), FOLLOWED)
def test_code_is_followed_to_its_value(code, held):
    assert result(code) == held


@pytest.mark.parametrize(
    "code",
    [
        "v[3] = 0;",
        "v = {1 / 0};",
        "v = {1 << 64};",
        "int unset; v = {unset == 1};",
        "std::sort(v.begin(), v.end());",
        "v.erase(v.begin());",
        "std::set<int> s = {2, 1}; v.assign(s.begin(), s.end());",
        "Ints w = {1}; v.assign(v.begin(), w.end());",
        "goto end; end: v.clear();",
    ],
)
def test_what_is_not_understood_gives_no_value(code):
    with pytest.raises(Unfollowable):
        result(code)
