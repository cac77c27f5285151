"""Small kernels, written as CANN's tables and sources write them."""

import json

from catalog.model.releases.coverage import Coverage
from catalog.model.releases.snapshot import Snapshot, Source
from ingest.readers.frameworks.cann.readers import TREE_READERS
from ingest.readers.reader import Reading
from ingest.readers.tree import Tree

DEF = "norm/mix/op_host/mix_def.cpp"
STAGES = "uint64_t *workspaceSize, aclOpExecutor **executor"
PLAIN = """
    this->Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT16, ge::DT_FLOAT});
    this->Output("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT16, ge::DT_FLOAT});
"""


def op_def(body=PLAIN, name="Mix", chips="ascend910b", before="", members=""):
    configs = "".join(f'this->AICore().AddConfig("{chip}");\n' for chip in chips.split())
    return f"""#include "register/op_def_registry.h"
{before}
namespace ops {{
class {name} : public OpDef {{
public:
    explicit {name}(const char* name) : OpDef(name) {{
{body}
{configs}
    }}
    {members}
}};
OP_ADD({name});
}}
"""


def table_path(chip="ascend910b"):
    return f"demo/vendors/demo/op_impl/ai_core/tbe/config/{chip}/aic-{chip}-ops-info.json"


def tensor(name, dtype="float16,float", need="required"):
    return {"name": name, "dtype": dtype, "paramType": need}


def table(*names, **rows):
    plain = {"input0": tensor("x"), "output0": tensor("y")}
    return json.dumps(dict.fromkeys(names, plain) | rows, indent=1)


def header(name="aclnnMix", parameters="const aclTensor *x"):
    return (
        f"ACLNN_API aclnnStatus {name}GetWorkspaceSize({parameters}, {STAGES});\n"
        f"aclnnStatus {name}(void *space, uint64_t size, aclOpExecutor *run, aclrtStream on);\n"
    )


def l0op(name, kernel):
    return f"""namespace l0op {{
        OP_TYPE_REGISTER({kernel});
        static int OnCore(int x) {{ return ADD_TO_LAUNCHER_LIST_AICORE({kernel}, OP_INPUT(x)); }}
        int {name}(int x) {{ L0_DFX({name}, x); return OnCore(x); }}
    }}"""


def implementation(name, body, before=""):
    return f"{before}\nACLNN_API aclnnStatus {name}GetWorkspaceSize(int x) {{ {body} }}"


def read(files, project="demo"):
    contents = {p: text.encode() if isinstance(text, str) else text for p, text in files.items()}
    reading = TREE_READERS[0].read(Tree.of(project, contents), Reading({}, Coverage({})))
    source = Source("tree", None, "package", 1, warnings=reading.warnings)
    return Snapshot(project, "1.0", source, reading.entries, reading.coverage)


def defined(files, name="Mix"):
    snapshot = read(files)
    assert snapshot.source.warnings == ()
    return snapshot.entries[name].definition
