"""The widest form of each page and field, each asked of a server that has just started."""

from collections.abc import Iterator

from benchmarks.results import Result, duration
from benchmarks.serving import serving

_PAGES = (
    "/",
    "/search?q=attention",
    "/search?q=dim",
    "/search?q=emty_lik",
    "/projects/torch/ops/torch.nn.Linear",
    "/projects/torch/ops/torch",
    "/projects/torch/ops/torch.Tensor",
    "/projects/torch/ops/aten::add.Tensor",
    "/projects/torch",
    "/projects/torch-npu",
    "/projects/torch/chart.svg",
    "/projects/torch/releases.atom",
    "/projects/torch/releases/2.13.0?internal=1",
    "/projects/torch/releases/2.13.0?deprecated=1",
    "/projects/torch/compare",
    "/projects/torch/compare?from=2.1.2&to=2.13.0",
    "/projects/torch/compare.md?from=1.0.0&to=2.13.0",
    "/projects/torch/compare?from=2.1.2&to=2.13.0&internal=1",
    "/projects/mindspore/compare?from=1.0.0&to=2.10.0",
    "/log",
    "/log?op=forward&all=1",
    "/log/2",
)
_CHANGES = "totalCount nodes { summary op { path } event { position } }"
_QUERIES = (
    "{ projects { unreadReleases releases { version complete goesWith { project } } } }",
    '{ search(text: "dim") { totalCount nodes { path } } }',
    """{ explain(error: "forward() got an unexpected keyword argument 'x'") { summary } }""",
    '{ check(code: "import torch\\ntorch.nn.Linear(1, 2).to(torch.float16).forward(1)") }',
    "{ changes(filter: {severities: [BREAKING]}) { nodes { summary event { position } } } }",
    "{ changes(filter: {severities: [BREAKING]}) { totalCount } }",
    '{ changes(filter: {subject: "dim"}) { ' + _CHANGES + " } }",
    '{ events(op: "forward") { totalCount nodes { position } } }',
    '{ project(name: "torch") { changes(from: "2.1.2", to: "2.13.0") { ' + _CHANGES + " } } }",
    '{ project(name: "torch") { changelog(from: "2.1.2", to: "2.13.0") } }',
    '{ project(name: "torch") { release(version: "2.13.0") {'
    " deprecatedOps(parameters: true) { totalCount } ops { totalCount } } } }",
    '{ op(name: "torch.Tensor") { calledBy { path } history { ' + _CHANGES + " } } }",
)


def measure(url: str) -> Iterator[Result]:
    times = {}
    for question in (*_PAGES, *_QUERIES):
        with serving(url) as client:
            is_page = question in _PAGES
            times[question] = (
                client.page_seconds(question) if is_page else client.seconds(question, [{}])
            )
    for question in sorted(times, key=times.__getitem__, reverse=True)[:5]:
        yield Result(f"`{question}`, on a new server", duration(times[question]))
