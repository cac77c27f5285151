import pytest

from catalog.model.releases.presence import Presence, look_up
from tests.support.kernel_sources import DEF, PLAIN, defined, op_def, read

HALF_AND_INT = (("float16",), ("int32",))
VECTOR = "std::vector<ge::DataType>"
BOTH = "{ge::DT_FLOAT16, ge::DT_INT32}"


def combinations(body, chip="ascend910b", **more):
    return defined({DEF: op_def(body, **more)}).dtypes_on(chip).combinations


def test_a_signature_is_the_inputs_then_the_attributes():
    body = """
        Input("x").DataType({ge::DT_BF16});
        this->Attr("epsilon").AttrType(OPTIONAL).Float(1e-6f);
        this->Input("bias").ParamType(OPTIONAL).DataType({ge::DT_FLOAT});
        this->Input("rest").ParamType(DYNAMIC).DataType({ge::DT_DOUBLE});
        this->Attr("axis").AttrType(REQUIRED).Int(3);
        this->Attr("mode").AttrType(OPTIONAL).String("a//b");
        this->Attr("pads").AttrType(OPTIONAL).ListInt({0, -1});
        this->Output("y").DataType({ge::DT_BF16});
        this->Output("mean").ParamType(OPTIONAL).DataType({ge::DT_FLOAT});"""
    found = defined({DEF: op_def(body)})
    assert found.signatures[0].written(typed=True) == (
        "(x: Tensor, bias: Tensor? = None, rest: Tensor[], *, epsilon: float = 1e-06, axis: int, "
        "mode: str = 'a//b', pads: int[] = [0, -1]) -> (Tensor y, Tensor? mean)"
    )
    assert found.dtypes["ascend910b"].parameters == ("x", "bias", "rest", "y", "mean")


@pytest.mark.parametrize(
    ("call", "default"),
    [
        ("Int(ge::DT_INT8)", "2"),
        ("Int(INT64_MAX)", "9223372036854775807"),
        ("Int(std::numeric_limits<int32_t>::min())", "-2147483648"),
        ("Int(static_cast<int64_t>(7) / -2)", "-3"),
        ("Int(0x10UL)", "16"),
        ("Int(Mode::LATE)", "5"),
        ("Int()", "0"),
        ("Float(1)", "1.0"),
        ("Float(1.0f / 3)", "0.33333334"),
        ("Bool(0)", "False"),
        ("String()", "''"),
        ("ListFloat({})", "[]"),
    ],
)
def test_a_default_is_its_value(call, default):
    body = f'{PLAIN} this->Attr("a").AttrType(OPTIONAL).{call};'
    found = defined({DEF: op_def(body, before="enum class Mode { EARLY = 4, LATE };")})
    assert found.signatures[0].parameters[-1].default == default


def test_lists_are_read_across_and_each_combination_is_kept_once():
    body = """Input("x").DataType({ge::DT_INT8, ge::DT_BF16, ge::DT_INT8});
        Output("y").DataType({ge::DT_INT32, ge::DT_FLOAT, ge::DT_INT32});"""
    assert combinations(body) == (("bfloat16", "float32"), ("int8", "int32"))


def test_a_dtype_list_multiplies_and_a_follower_does_not():
    body = """Input("x").DataType({ge::DT_INT8, ge::DT_BF16});
        Input("at").DataTypeList({ge::DT_INT32, ge::DT_INT64});
        Output("y").Follow("at");"""
    assert combinations(body) == tuple(
        (x, at, at) for x in ("bfloat16", "int8") for at in ("int32", "int64")
    )


def test_a_config_replaces_what_it_declares_as_it_was_when_added():
    body = f"""{PLAIN} OpAICoreConfig config;
        config.Input("x").DataType({{ge::DT_INT8, ge::DT_UINT8}});
        config.DynamicRankSupportFlag(true).ExtendCfgInfo("a", unknown());
        this->AICore().SetTiling(optiling::Tile<false>).AddConfig("ascend310p", config);
        config.Output("y").DataType({{ge::DT_BOOL, ge::DT_BOOL}});
        this->AICore().AddConfig("ascend910_95", config);"""
    found = defined({DEF: op_def(body)})
    assert {chip: each.combinations for chip, each in found.dtypes.items()} == {
        "ascend310p": (("int8", "float16"), ("uint8", "float32")),
        "ascend910_95": (("int8", "bool"), ("uint8", "bool")),
        "ascend910b": (("float16", "float16"), ("float32", "float32")),
    }


def test_another_file_may_add_a_chip():
    config = """REGISTER_OP_AICORE_CONFIG(Mix, mc62, []() {
        OpAICoreConfig config("mc62");
        config.Input("x").DataType({ge::DT_INT8});
        config.Output("y").DataType({ge::DT_INT8});
        return config;
    });"""
    found = defined({DEF: op_def(), "norm/mix/op_host/small.cpp": config})
    assert found.targets == ("ascend910b", "mc62")
    assert found.dtypes["mc62"].combinations == (("int8", "int8"),)


@pytest.mark.parametrize(
    ("before", "body"),
    [
        (f"static const {VECTOR} types = {BOTH};", ""),
        ("", f"{VECTOR} types{BOTH};"),
        (f"{VECTOR} Make() {{ return {BOTH}; }}", "auto types = Make();"),
        (f"#define BOTH \\\n {BOTH}", f"{VECTOR} types = BOTH;"),
        (
            "#define T(n) ge::DT_##n\n#define V(...) {__VA_ARGS__}",
            f"{VECTOR} types = V(T(FLOAT16), T(INT32));",
        ),
        ("", f"{VECTOR} types; for (auto each : {BOTH}) types.push_back(each);"),
        ("", f"{VECTOR} types(2, ge::DT_INT32); types[0] = ge::DT_FLOAT16;"),
        ("", f"{VECTOR} types = {BOTH}; auto copy = types; copy.clear();"),
        ("", f"{VECTOR} types; auto& same = types; same = {BOTH};"),
        (f"void Fill({VECTOR}& into) {{ into = {BOTH}; }}", f"{VECTOR} types; Fill(types);"),
        (f"void Drop({VECTOR} own) {{ own.clear(); }}", f"{VECTOR} types = {BOTH}; Drop(types);"),
        (
            f'const std::map<std::string, {VECTOR}> by_chip = {{{{"a", {{}}}}, {{"b", {BOTH}}}}};',
            'auto types = by_chip.find("b")->second;',
        ),
        (
            """ge::DataType Wider(ge::DataType of) {
                switch (of) {
                    case ge::DT_INT8: case ge::DT_INT16: return ge::DT_INT32;
                    default: break;
                }
                return of;
            }""",
            f"""{VECTOR} from = {{ge::DT_FLOAT16, ge::DT_INT8}}, types;
            std::for_each(from.cbegin(), from.cend(), [&types](ge::DataType each) {{
                types.push_back(Wider(each));
            }});""",
        ),
        (
            """constexpr size_t COUNT = 2;
            constexpr std::array<ge::DataType, COUNT> Table() {
                std::array<ge::DataType, COUNT> made{};
                for (size_t i = 0; i < made.size(); ++i)
                    made[i] = i ? ge::DT_INT32 : ge::DT_FLOAT16;
                return made;
            }
            constexpr auto TABLE = Table();""",
            f"{VECTOR} types(TABLE.begin(), TABLE.end());",
        ),
        (
            "struct Row { bool wanted; ge::DataType type; };",
            f"""std::vector<Row> rows = {{
                {{true, ge::DT_FLOAT16}}, {{false, ge::DT_BOOL}}, {{true, ge::DT_INT32}}}};
            {VECTOR} types;
            for (const auto& row : rows) {{
                if (!row.wanted) continue;
                types.push_back(row.type);
            }}""",
        ),
        (
            f"""class Maker {{
                public:
                    explicit Maker(ge::DataType first) : all_(1, first) {{
                        all_.push_back(ge::DT_INT32);
                    }}
                    template <typename T> std::vector<T> All() const {{ return all_; }}
                private:
                    {VECTOR} all_;
            }};""",
            "Maker maker(ge::DT_FLOAT16); auto types = maker.All<ge::DataType>();",
        ),
        (f"#if 0\n{VECTOR} types;\n#endif\n{VECTOR} types = {BOTH};", ""),
    ],
)  # fmt: skip
def test_a_list_is_followed_to_where_it_is_made(before, body):
    assert combinations(f'{body} Input("x").DataType(types);', before=before) == HALF_AND_INT


def test_a_method_may_declare_the_parameters():
    members = f'const {VECTOR} types = {BOTH}; void Add(const char* name = "x") {{'
    members += "Input(name).DataType(types); }"
    assert combinations("Add();", members=members) == HALF_AND_INT


@pytest.mark.parametrize("include", ["../../common/types.h", "types.h"])
def test_a_header_of_the_tree_is_followed(include):
    source = op_def('Input("x").DataType(types);', before=f'#include "{include}"')
    common = f'#ifndef T_H\n#define T_H\n#include "types.h"\n{VECTOR} types = {BOTH};\n#endif'
    found = defined({DEF: source, "norm/common/types.h": common})
    assert found.dtypes["ascend910b"].combinations == HALF_AND_INT


@pytest.mark.parametrize(
    ("before", "body", "cause"),
    [
        ("", 'Input("x").DataType(Elsewhere());', "Elsewhere"),
        ("", f"{PLAIN} AddMore(*this);", "AddMore"),
        ("", f'{PLAIN}\n#ifdef WIDE\nInput("z");\n#endif', "#ifdef WIDE"),
        ("#ifdef A\n#define T 1\n#else\n#define T 2\n#endif", 'Attr("a").Int(T);', "`T`"),
        ("#ifdef A\nint n = 1;\n#else\nint n = 2;\n#endif", 'Attr("a").Int(n);', "several"),
        ("", f'{PLAIN} Input("z").DataType({{ge::DT_INT8}});', "differ in length"),
        ("", f'{PLAIN} Input("z").Follow("z");', "follows no parameter"),
        ("", f'{PLAIN} Input("z").Novel(1);', "Novel"),
        ("", f'{PLAIN} Input("z").DataType({{ge::DT_INT8 ge::DT_INT8}});', "cannot follow"),
        ("", f"{PLAIN} std::vector<int> huge(1000000000, 0);", "steps"),
        ("", f"{PLAIN} std::vector<int> v(1000, 0); while (true) {{ auto w = v; }}", "steps"),
        ("int Again() { return Again(); }", f"{PLAIN} Again();", "too deeply"),
        ("", "".join(f'Input("x{i}").DataTypeList({BOTH});' for i in range(40)), "combinations"),
    ],
)  # fmt: skip
def test_what_cannot_be_followed_is_unknown_with_a_warning(before, body, cause):
    snapshot = read({DEF: op_def(body, before=before), "a/op_host/b.cpp": op_def(name="Other")})
    (warning,) = snapshot.source.warnings
    assert warning.startswith(f"{DEF}: Mix is unknown") and cause in warning
    presences = [look_up(snapshot, name).presence for name in ("Mix", "Other", "Never")]
    assert presences == [Presence.UNKNOWN, Presence.PRESENT, Presence.ABSENT]


def test_a_file_that_is_cut_short_is_no_removal():
    snapshot = read({DEF: op_def()[:250], "a/op_host/b.cpp": op_def(name="Other")})
    assert look_up(snapshot, "Mix").presence is Presence.UNKNOWN
    assert DEF in snapshot.source.warnings[0]


def test_a_chip_that_the_build_names_leaves_the_others_known():
    snapshot = read({DEF: op_def(f"{PLAIN} this->AICore().AddConfig(NEWEST_CHIP);")})
    found = snapshot.entries["Mix"].definition
    assert found.targets == ("ascend910b",) and not found.states_target("ascend950")
    assert "NEWEST_CHIP" in snapshot.source.warnings[0]


@pytest.mark.parametrize("dtypes", ["", ".DataType({ge::DT_MAX})"])
def test_dtypes_that_are_not_stated_are_unknown(dtypes):
    found = defined({DEF: op_def(f'Input("x"){dtypes};')})
    assert (found.targets, found.dtypes) == (("ascend910b",), None)


def test_the_ai_cpu_is_another_target():
    files = {
        "norm/mix/op_kernel_aicpu/mix_aicpu_def.cpp": op_def('Input("other"); F(*this);', chips=""),
        "norm/few/op_kernel_aicpu/few.json": '{"Few": {"opInfo": {}}}',
        DEF: op_def(),
    }
    found = defined(files)
    assert (found.targets, found.file) == (("aicpu", "ascend910b"), DEF)
    assert found.signatures == defined({DEF: op_def()}).signatures
    assert defined(files, "Few").targets == ("aicpu",)


@pytest.mark.parametrize("folder", ["experimental", "examples", "a/tests/ut", "scripts/template"])
def test_a_namesake_that_is_not_released_is_left_out(folder):
    files = {DEF: op_def(), f"{folder}/{DEF}": op_def('Input("z");') + op_def(name="Trial")}
    assert read(files).entries == read({DEF: op_def()}).entries


def test_namesakes_that_disagree_are_unknown():
    snapshot = read({DEF: op_def(), "old/op_host/mix.cpp": op_def('Input("z");')})
    assert look_up(snapshot, "Mix").presence is Presence.UNKNOWN
    assert DEF in snapshot.source.warnings[0] and "old/op_host" in snapshot.source.warnings[0]


def test_a_kernel_is_found_by_its_registration_alone():
    source = op_def() + "// OP_ADD(Gone);\n#if 0\nOP_ADD(Off);\n#endif\n"
    assert list(read({"src/anything.cc": source}).entries) == ["Mix"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_a_file_reads_the_same_however_it_was_saved(encoding):
    saved = ("// 注释\n" + op_def()).replace("\n", "\r\n").encode(encoding)
    assert defined({DEF: saved}) == defined({DEF: op_def()})
